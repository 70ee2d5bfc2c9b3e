"""Is it real? The test of a table, its confirmed variables, and `examine`."""
