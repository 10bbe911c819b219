"""The store as it was at a moment, by when things were recorded."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from memoryhub.models import Conversation, Memory, SearchEntry, Turn, Version, Workspace
from memoryhub.models.base import digest_of
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.queries.paging import batched
from memoryhub.queries.scopes import Scope, put_entries, put_vectors, terms_of
from memoryhub.queries.tallies import tally_stored
from memoryhub.search.index import Entry, Index
from memoryhub.vocabulary import Status


def memories_at(memories: MemoryQuerySet, moment: datetime, condition: Q | None = None) -> list[Memory]:
    """Copies, never to be saved, with the content and scores of that moment. `condition` is on that content."""
    versions = Version.objects.current_at(moment).filter(condition or Q(), memory__in=memories).exclude(text="")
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


def index_at(workspace: Workspace, scope: Scope, moment: datetime, *, with_vectors: bool) -> Index:
    """Built for one search. What has been reworded since the moment is found by its keywords alone."""
    index = Index()
    existing = {"workspace": workspace, "user_id": scope.user_id, "created_at__lte": moment}
    unchanged: QuerySet[Any, Any]
    if scope.archive:
        unchanged = Turn.objects.filter(conversation__in=Conversation.objects.filter(**existing)).values("id")
    else:
        memories = Memory.objects.filter(**existing)
        unchanged = memories.filter(updated_at__lte=moment).values("id")
        for version in Version.objects.current_at(moment).filter(memory__in=memories.filter(updated_at__gt=moment)):
            index.put(_entry_of(version))
    put_entries(index, SearchEntry.objects.filter(item_id__in=unchanged))
    if with_vectors:
        put_vectors(index, scope.embeddings(workspace))
    return index


def _entry_of(version: Version) -> Entry:
    searchable, demoted = version.status in (Status.ACTIVE, Status.DEMOTED), version.status == Status.DEMOTED
    labels = (version.tier, version.agent_id, version.run_id)
    return Entry(
        version.memory_id, *labels, terms_of(version), searchable, version.expires_at, demoted, digest_of(version.text)
    )
