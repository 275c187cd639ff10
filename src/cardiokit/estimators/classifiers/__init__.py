"""Plain classifiers, and blends of them."""
