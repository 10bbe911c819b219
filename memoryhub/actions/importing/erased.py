"""What erasures keep out of a workspace."""

from collections.abc import Collection
from datetime import datetime
from operator import attrgetter

from memoryhub.actions.ledger import known_entries, user_key
from memoryhub.models import Conversation, Memory, Workspace


class Erased:
    """Our own export says when each row was stored, so words that were told again can come. No other file does."""

    def __init__(self, workspace: Workspace) -> None:
        self._slug = workspace.slug
        entries = sorted((entry for entry in known_entries() if entry.workspace == self._slug), key=attrgetter("at"))
        self._ids = {one for entry in entries for one in (*entry.targets.memories, *entry.targets.conversations)}
        self._records = {key: entry.at for entry in entries for key in entry.targets.records}
        self._users = {entry.targets.user: entry.at for entry in entries if entry.targets.user}

    def covers_record(self, keys: Collection[str], *, user_id: str, dated: datetime | None) -> bool:
        """For another tool's file. Erased words stay away, whatever their date."""
        return any(key in self._records for key in keys) or (dated is not None and self._covers_user(user_id, dated))

    def covers_row(self, row: Memory | Conversation) -> bool:
        """For our own export."""
        key = row.repeat_key if isinstance(row, Memory) else row.key()
        return (
            row.id in self._ids
            or self.covers_key(key, stored_at=row.created_at)
            or self._covers_user(row.user_id, row.created_at)
        )

    def covers_key(self, key: str, *, stored_at: datetime) -> bool:
        return key in self._records and stored_at <= self._records[key]

    def _covers_user(self, user_id: str, moment: datetime) -> bool:
        """An erased user's past stays away, even a part of it that was never here."""
        erased_at = self._users.get(user_key(self._slug, user_id)) if self._users else None
        return erased_at is not None and moment <= erased_at
