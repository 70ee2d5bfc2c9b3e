"""What every method stands on: linear algebra, covariances, checks and messages."""
