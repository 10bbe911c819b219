"""The JSON API under /api/v1. Routes parse, call an action or a query, and render."""
