"""Sparse weights for two tables."""
