"""Text for other programs and people to read. Plain Python."""
