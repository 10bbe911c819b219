"""A workspace on trust and importance, and its prune policy."""
