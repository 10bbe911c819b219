"""A workspace's members and invitations."""
