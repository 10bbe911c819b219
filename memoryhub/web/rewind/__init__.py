"""Rolling an agent or a workspace back to a moment."""
