"""Finding the pulses of a PPG."""
