"""Every write. An action checks permission, makes the change and records it, in one transaction."""
