"""Erasing, for admins. These are the changes that ask first, because they cannot be undone."""
