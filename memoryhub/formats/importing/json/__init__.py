"""What the readers of JSON have in common."""
