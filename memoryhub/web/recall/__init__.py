"""What an agent would get for a query, and why."""
