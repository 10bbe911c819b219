"""Brings files into a workspace: a preview, then short chunks that can be resumed, and undone."""
