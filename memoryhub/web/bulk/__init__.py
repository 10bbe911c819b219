"""Deciding many proposals at once."""
