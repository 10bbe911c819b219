"""Browsing and changing memories."""
