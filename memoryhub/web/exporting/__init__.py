"""Choosing what to export, and the download."""
