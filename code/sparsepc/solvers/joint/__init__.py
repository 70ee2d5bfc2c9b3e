"""Sparse components that are fitted together."""
