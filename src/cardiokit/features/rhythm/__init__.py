"""Features of a window of beats, or of a few seconds of ECG."""
