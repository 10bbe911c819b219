"""How a memory came to be as it is. Whoever passes a memory has fetched it through `access`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from uuid import UUID

from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import NotFound
from memoryhub.models import Memory, Signal, Version
from memoryhub.queries.paging import Page, first_page, page_of
from memoryhub.vocabulary import SignalKind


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
    return page


def signals_of(actor: Actor, memory_id: UUID, *, cursor: UUID | None, limit: int) -> Page[Signal]:
    memory = access.get_memory(actor, memory_id)
    page = page_of(memory.signals.standing(), cursor=cursor, limit=limit)
    if not access.is_own(actor, memory):
        # What is said about a shared memory may come from another user's or agent's affairs.
        for signal in page.items:
            if signal.token_id != actor.token_id:
                signal.note = signal.source_ref = ""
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


def first_to_say(versions: Sequence[Version]) -> dict[UUID, Version]:
    """For each memory, the version that brought in these words. Whoever later undid or tagged it did not say them."""
    texts = {version.memory_id: version.text for version in versions}
    alike = Version.objects.filter(memory__in=texts, text__in=texts.values()).order_by("-number")
    return {version.memory_id: version for version in alike if version.text == texts[version.memory_id]}
