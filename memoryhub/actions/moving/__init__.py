"""Moves a whole installation from SQLite to PostgreSQL, with the rows and digests that backups use."""

from memoryhub.actions.moving.move import Move, move_to_postgresql
from memoryhub.actions.moving.source import require_sqlite

__all__ = ["Move", "move_to_postgresql", "require_sqlite"]
