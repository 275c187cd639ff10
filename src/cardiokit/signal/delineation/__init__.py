"""Wave boundaries: a network marks the mean of like beats, and each beat is matched to that."""
