"""Rules that find duplicate, conflicting, expiring and noisy memories. They need no model and no database."""
