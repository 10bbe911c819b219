"""What a workspace knows of a record already: from earlier imports, the trash and the ledger of erasures."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import F
from pydantic_core import to_json

from memoryhub.actions.ledger import ledger_path
from memoryhub.archive.ledger import read_ledger
from memoryhub.models import Conversation, Imprint, Memory, Version, Workspace
from memoryhub.models.base import digest_of
from memoryhub.queries.paging import batched
from memoryhub.vocabulary import Event, Status


def digest_of_values(*values: object) -> str:
    return digest_of(to_json(values).decode())


def digest_of_content(content: Mapping[str, Any]) -> str:
    """Being admitted, lapsing, being linked or being put in order changes nothing that a file said."""
    status = Status.ACTIVE if content["status"] in (Status.PENDING, Status.EXPIRED) else content["status"]
    # PostgreSQL reorders the keys of JSON, and rewrites its numbers.
    said = {**content, "status": status, "successor_id": None, "position": None}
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


def taken_back(memories: Iterable[Memory]) -> set[UUID]:
    """Those that only the undo of an import deleted. Nobody meant to forget them, so they may come again."""
    deleted = [memory.id for memory in memories if memory.status == Status.DELETED]
    last = Version.objects.filter(number=F("memory__version"), event=Event.IMPORT_UNDONE)
    return {one for ids in batched(deleted) for one in last.filter(memory__in=ids).values_list("memory_id", flat=True)}


def was_taken_back(conversation: Conversation) -> bool:
    return conversation.deleted_in is not None and conversation.deleted_in.event == Event.IMPORT_UNDONE


def mark_as_emptied(workspace: Workspace, memories: Sequence[Memory], conversations: Sequence[Conversation]) -> None:
    """Call it while they still have their words."""
    spared = taken_back(memories)
    meant = [memory for memory in memories if memory.id not in spared]
    versions = (version for batch in batched(meant) for version in Version.objects.filter(memory__in=batch))
    marks = {(version.key(), version.memory_id, False) for version in versions}
    marks |= {(one.key(), one.id, True) for one in conversations if one.key() and not was_taken_back(one)}
    Imprint.objects.bulk_create(
        Imprint(workspace=workspace, key=key, item_id=item_id, archive=archive) for key, item_id, archive in marks
    )


class Erased:
    """What the ledger forbids in one workspace."""

    def __init__(self, workspace: Workspace) -> None:
        entries = [entry for entry in read_ledger(ledger_path()) if entry.workspace == workspace.slug]
        self._slug = workspace.slug
        self._keys = {key for entry in entries for key in entry.targets.records}
        self._users = {entry.targets.user: entry.at for entry in entries if entry.targets.user}

    def covers(self, keys: Collection[str], *, user_id: str, dated: datetime | None) -> bool:
        """An erased user's past stays away, even a part of it that was never here."""
        if not self._keys.isdisjoint(keys):
            return True
        erased_at = self._users and self._users.get(digest_of("user", self._slug, user_id))
        return bool(erased_at and dated and dated <= erased_at)
