"""Each person's own account."""
