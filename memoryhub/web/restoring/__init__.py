"""Restoring from a backup, for the installation's owner."""
