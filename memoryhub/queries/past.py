"""The store as it was at a moment, by when things were recorded."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from memoryhub.models import Conversation, Memory, SearchEntry, Turn, Version, Workspace
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.queries.indexes import Scope, terms_of
from memoryhub.queries.paging import batched
from memoryhub.queries.tallies import tally_stored
from memoryhub.search.index import Entry, Index
from memoryhub.vocabulary import Status


def memories_at(memories: MemoryQuerySet, moment: datetime, condition: Q | None = None) -> list[Memory]:
    """Copies, never to be saved, with the content and scores of that moment. `condition` is on that content."""
    versions = Version.objects.current_at(moment).filter(condition or Q(), memory__in=memories)
    copies = []
    for version in versions.select_related("memory").order_by("memory_id"):
        copy = version.memory
        for name, value in version.content().items():
            setattr(copy, name, value)
        copy.as_of, copy.version, copy.updated_at = moment, version.number, version.created_at
        copies.append(copy)
    for batch in batched(copies):
        tally_stored(batch, as_of=moment)
    return copies


def indexes_at(workspace: Workspace, scopes: Sequence[Scope], moment: datetime) -> list[Index]:
    """Built for one search. Only what has changed since the moment is analysed again."""
    return [Index(_entries_at(workspace, scope, moment)) for scope in scopes]


def _entries_at(workspace: Workspace, scope: Scope, moment: datetime) -> Iterator[Entry]:
    existing = {"workspace": workspace, "user_id": scope.user_id, "created_at__lte": moment}
    unchanged: QuerySet[Any, Any]
    if scope.archive:
        unchanged = Turn.objects.filter(conversation__in=Conversation.objects.filter(**existing)).values("id")
    else:
        memories = Memory.objects.filter(**existing)
        unchanged = memories.filter(updated_at__lte=moment).values("id")
        changed = memories.filter(updated_at__gt=moment)
        yield from map(_entry_of, Version.objects.current_at(moment).filter(memory__in=changed))
    for values in SearchEntry.objects.filter(item_id__in=unchanged).values_list(*Entry._fields):
        yield Entry(*values)


def _entry_of(version: Version) -> Entry:
    searchable, demoted = version.status in (Status.ACTIVE, Status.DEMOTED), version.status == Status.DEMOTED
    labels = (version.tier, version.agent_id, version.run_id)
    return Entry(version.memory_id, *labels, terms_of(version), searchable, version.expires_at, demoted)
