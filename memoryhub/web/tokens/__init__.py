"""Agents' tokens, for admins."""
