"""Uploading a file, its preview, its progress and its undo."""
