"""Finding the beats of an ECG."""
