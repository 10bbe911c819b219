"""What a workspace knows of a record already, from earlier imports, edits and erasures."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import F, OuterRef, Subquery
from pydantic_core import to_json

from memoryhub.core.paging import batched
from memoryhub.erasure.ledger import known_entries, user_key
from memoryhub.models import Conversation, Imprint, Memory, Version, Workspace
from memoryhub.models.base import digest_of
from memoryhub.models.memories import AUTHOR_FIELDS, CASELESS_KEY, CONTENT_FIELDS
from memoryhub.vocabulary import Event, Status

# A change to one of these gives a memory another key.
KEY_FIELDS = ("text", "applies_when", "user_id", "agent_id", "run_id", "kind", "tier")
# Imprints record what imports changed, and what an undo took back may come again.
BY_IMPORTS = (Event.MEMORY_IMPORTED, Event.IMPORT_UNDONE)


LATER_FIELDS = ("utc_offset", "valid_from", "valid_until", "pinned")


class Erased:
    """What erasures keep out. Only our own export says when a row was stored, so only it can bring words back."""

    def __init__(self, workspace: Workspace) -> None:
        self._slug = workspace.slug
        entries = sorted((entry for entry in known_entries() if entry.workspace == self._slug), key=attrgetter("at"))
        self._ids = {one for entry in entries for one in (*entry.targets.memories, *entry.targets.conversations)}
        self._records = {key: entry.at for entry in entries for key in entry.targets.records}
        self._users = {entry.targets.user: entry.at for entry in entries if entry.targets.user}

    def covers_record(self, keys: Collection[str], *, user_id: str, dated: datetime | None) -> bool:
        """For another tool's file. Erased words stay away, whatever their date."""
        is_erased = any(key[:CASELESS_KEY] in self._records for key in keys)
        return is_erased or (dated is not None and self._covers_user(user_id, dated))

    def covers_row(self, row: Memory | Conversation) -> bool:
        """For our own export."""
        key = row.repeat_key[:CASELESS_KEY] if isinstance(row, Memory) else row.key()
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


class FormerWords:
    """What memories said before an edit, which an older file must not bring back. Read once for each pass."""

    def __init__(self, workspace: Workspace) -> None:
        following = Version.objects.following()
        edits = following.exclude(event__in=BY_IMPORTS).exclude(**{name: OuterRef(name) for name in KEY_FIELDS})
        past = Version.objects.filter(
            memory__workspace=workspace, memory__version__gt=1, number__lt=F("memory__version")
        )
        edited = past.annotate(edited_at=Subquery(edits.values("created_at"))).filter(edited_at__isnull=False)
        self._edited_at: dict[str, datetime] = {}
        for edited_at, *values in edited.order_by("edited_at").values_list("edited_at", *CONTENT_FIELDS).iterator():
            self._edited_at[Version(**dict(zip(CONTENT_FIELDS, values, strict=True))).key()] = edited_at

    def outdate(self, memory: Memory, said_at: datetime | None) -> bool:
        """Words that a file dates after the edit have been told again."""
        edited_at = self._edited_at.get(memory.repeat_key)
        return edited_at is not None and (said_at is None or said_at <= edited_at)


def digest_of_values(*values: object) -> str:
    return digest_of(to_json(values).decode())


def digest_of_content(content: Mapping[str, Any]) -> str:
    """Being admitted, lapsing, being linked or being put in order changes nothing that a file said."""
    status = Status.ACTIVE if content["status"] in (Status.PENDING, Status.EXPIRED) else content["status"]
    # PostgreSQL reorders the keys of JSON, and rewrites its numbers.
    said = {name: value for name, value in content.items() if name not in AUTHOR_FIELDS}
    said |= {"status": status, "successor_id": None, "position": None}
    # Imprints from before these fields came must still match.
    said |= {"utc_offset": 0, "valid_until": None if status == Status.SUPERSEDED else said["valid_until"]}
    said = {name: value for name, value in said.items() if value or name not in LATER_FIELDS}
    return digest_of_values(_in_order(said))


def _in_order(value: object) -> object:
    if isinstance(value, dict):
        return {name: _in_order(value[name]) if value[name] else value[name] for name in sorted(value)}
    if isinstance(value, list):
        return [_in_order(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def imprints_by_key(workspace: Workspace, keys: Iterable[str]) -> dict[str, list[Imprint]]:
    """Oldest first."""
    found = defaultdict(list)
    for batch in batched(set(keys)):
        # Filtering on the workspace in Python keeps the database on the key's index.
        for imprint in sorted(Imprint.objects.filter(key__in=batch), key=lambda imprint: imprint.id):
            if imprint.workspace_id == workspace.pk:
                found[imprint.key].append(imprint)
    return dict(found)
