"""Restores everything, one workspace or one memory."""
