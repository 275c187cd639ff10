"""The reducers and classifiers for PPG."""
