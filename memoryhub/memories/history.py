"""How a memory came to be as it is, and the store as it was at a moment."""

from dataclasses import dataclass
from datetime import datetime
from itertools import chain, zip_longest
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import Page, batched, first_page, page_of
from memoryhub.errors import NotFound
from memoryhub.memories.screening import withhold
from memoryhub.memories.tallies import tally_stored
from memoryhub.models import Conversation, Memory, SearchEntry, Signal, Turn, Version, Workspace
from memoryhub.models.base import digest_of
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.search.index import Entry, Index
from memoryhub.search.scopes import Scope, new_vectors, put_entries, terms_of
from memoryhub.vocabulary import SignalKind, Status


@dataclass(frozen=True)
class Step:
    version: Version
    previous: Version | None


def versions_of(actor: Actor, memory_id: UUID, *, cursor: UUID | None, limit: int) -> Page[Version]:
    """By number rather than by id, which machines with different clocks could put out of order."""
    memory = access.get_memory(actor, memory_id)
    versions = memory.versions.order_by("number")
    if cursor:
        versions = versions.filter(number__gt=versions.filter(pk=cursor).values("number"))
    page = first_page(versions, limit)
    if not access.is_own(actor, memory):
        # It may have given way to somebody's private memory, and a reviewer may have said why.
        for version in page.items:
            version.note = ""
    withhold(actor, page.items, "note")
    return page


def signals_of(actor: Actor, memory_id: UUID, *, cursor: UUID | None, limit: int) -> Page[Signal]:
    memory = access.get_memory(actor, memory_id)
    page = page_of(memory.signals.standing(), cursor=cursor, limit=limit)
    if not access.is_own(actor, memory):
        # What is said about a shared memory may come from another user's or agent's affairs.
        for signal in page.items:
            if signal.token_id != actor.token_id:
                signal.note = signal.source_ref = ""
    withhold(actor, page.items, "note", "source_ref")
    return page


def steps_of(memory: Memory, *, before: int | None, limit: int) -> list[Step]:
    """Newest first."""
    versions = memory.versions.filter(number__lt=before) if before else memory.versions.all()
    found = list(versions.order_by("-number")[: limit + 1])
    return [Step(version, previous) for version, previous in zip_longest(found, found[1:])][:limit]


def version_of(memory: Memory, number: int) -> Version:
    version = memory.versions.filter(number=number).first()
    if version is None:
        raise NotFound(_("No such version."))
    return version


def latest_signals(memory: Memory, kind: SignalKind, *, limit: int) -> list[Signal]:
    return list(Signal.objects.standing().filter(memory=memory, kind=kind).order_by("-at", "-id")[:limit])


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
    for one in chain.from_iterable(new_vectors(workspace, scope, after=0)) if with_vectors else ():
        index.put_vector(one.item_id, one.digest, one.vector)
    return index


def _entry_of(version: Version) -> Entry:
    return Entry(
        version.memory_id,
        version.tier,
        version.agent_id,
        version.run_id,
        terms_of(version),
        version.is_searchable,
        version.expires_at,
        demoted=version.status == Status.DEMOTED,
        digest=digest_of(version.text),
        valid_from=version.known_start,
        valid_until=version.valid_until,
    )
