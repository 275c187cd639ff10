"""Signals in delimited text."""
