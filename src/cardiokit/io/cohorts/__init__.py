"""From tables and folders of recordings to labelled samples."""
