"""The workspace's policy."""
