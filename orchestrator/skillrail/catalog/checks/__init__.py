"""`skills check` and `skills health`."""
