"""Members, invitations and each person's own account."""
