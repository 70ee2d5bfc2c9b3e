"""The sparse power method, with a search for where to start."""
