"""Splitting a signal into modes or independent components."""
