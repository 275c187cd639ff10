"""Many records in one run: their inputs, folders and table."""
