"""Features of a window of PPG."""
