"""Reviewing proposals."""
