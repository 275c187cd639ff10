"""Reading tables and their cells."""
