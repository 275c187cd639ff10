"""Steps that fill, scale, remove or add rows."""
