"""What a workspace knows of a record already, from earlier imports and from the trash."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef
from pydantic_core import to_json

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


def undone_memories(ids: Iterable[UUID]) -> set[UUID]:
    """Those that only the undo of an import deleted. Nobody meant to forget them, so they may come again."""
    later = Version.objects.filter(memory=OuterRef("memory"), number__gt=OuterRef("number"))
    undoings = Version.objects.filter(event=Event.IMPORT_UNDONE, status=Status.DELETED)
    last = undoings.exclude(Exists(later.exclude(event=Event.TRASH_EMPTIED))).values_list("memory_id", flat=True)
    return {one for batch in batched(ids) for one in last.filter(memory__in=batch)}


def undone_conversations(ids: Iterable[UUID]) -> set[UUID]:
    undone = Conversation.objects.filter(deleted_in__event=Event.IMPORT_UNDONE).values_list("pk", flat=True)
    return {one for batch in batched(ids) for one in undone.filter(pk__in=batch)}


def mark_as_emptied(workspace: Workspace, memories: Sequence[Memory], conversations: Sequence[Conversation]) -> None:
    """Call it while they still have their words."""
    spared = undone_memories(one.id for one in memories) | undone_conversations(one.id for one in conversations)
    meant = [memory for memory in memories if memory.id not in spared]
    versions = (version for batch in batched(meant) for version in Version.objects.filter(memory__in=batch))
    marks = {(version.key(), version.memory_id, False) for version in versions}
    marks |= {(one.key(), one.id, True) for one in conversations if one.key() and one.id not in spared}
    Imprint.objects.bulk_create(
        Imprint(workspace=workspace, key=key, item_id=item_id, archive=archive) for key, item_id, archive in marks
    )
