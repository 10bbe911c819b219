"""Backups span workspaces, so these pages are the installation's owner's alone."""
