"""Many tasks: borrowing from the pool, and whether they agree."""
