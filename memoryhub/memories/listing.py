"""Lists of memories, and the disputes that they are in."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import Page, page_of
from memoryhub.models import Memory, ProposalItem
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.models.prepared import prepared
from memoryhub.schemas import MemoryFilter
from memoryhub.search.word_filter import has_words, is_searchable_with_words
from memoryhub.vocabulary import RAISED_BY_HAND, Status


def matching_memories(actor: Actor, wanted: MemoryFilter) -> MemoryQuerySet:
    exact = wanted.model_dump(exclude={"status", "q", "address", "address_prefix"}, exclude_none=True)
    memories = access.visible_memories(actor).with_status(wanted.status).filter(**exact)
    if wanted.address is not None:
        memories = memories.at(wanted.address) if wanted.address else memories.filter(address="")
    if wanted.address_prefix:
        memories = memories.under(wanted.address_prefix)
    if wanted.status == Status.EXPIRED:
        ours = actor.workspace.memories
        memories = memories.within(ours.filter(status=Status.EXPIRED), ours.filter(expires_at__lte=timezone.now()))
    if not wanted.q.strip():
        return memories
    if wanted.status in (Status.ACTIVE, Status.DEMOTED):
        return memories.filter(is_searchable_with_words(actor.workspace, wanted.q))
    return memories.filter(has_words(wanted.q))


def list_memories(actor: Actor, wanted: MemoryFilter, *, cursor: UUID | None, limit: int) -> Page[Memory]:
    memories = matching_memories(actor, wanted).select_related("conversation")
    page = page_of(memories, cursor=cursor, limit=limit, newest_first=True)
    load_disputes(page.items, reader=actor)
    return page


def load_disputes(
    memories: Iterable[Memory],
    *,
    reader: Actor | None = None,
    for_user: str | None = None,
    as_of: datetime | None = None,
) -> None:
    """Fills in `conflicts_with`, on which trust and stance depend, with one query for them all.

    A reader with a pinned token learns of no rival beyond its pins.
    """
    memories = list(memories)
    places = _in_dispute(ids=[memory.id for memory in memories], for_user=for_user, as_of=as_of)
    rivals: defaultdict[UUID, set[UUID]] = defaultdict(set)
    doubted = []
    for memory_id, peers, proposal_id, rule in places:
        rivals[memory_id].update(map(UUID, peers))
        if rule in RAISED_BY_HAND and not peers:
            doubted.append((memory_id, proposal_id))
    hidden = access.hidden_among(reader, set().union(*rivals.values())) if reader else set()
    fellows = _fellows(doubted) if doubted else {}
    for memory in memories:
        memory.conflicts_with = sorted(rivals[memory.id] - hidden)
        memory.doubted_for = fellows.get(memory.id, ())


@prepared
def _in_dispute(*, ids: list[UUID], for_user: str | None, as_of: datetime | None) -> QuerySet[ProposalItem, Any]:
    items = ProposalItem.objects.in_dispute(for_user=for_user, as_of=as_of).filter(memory__in=ids).order_by()
    return items.values_list("memory_id", "peers", "proposal_id", "proposal__rule")


def _fellows(places: list[tuple[UUID, UUID]]) -> dict[UUID, list[UUID]]:
    """By memory, the others on these proposals of its."""
    items = ProposalItem.objects.filter(proposal__in={proposal_id for _memory_id, proposal_id in places})
    members, fellows = defaultdict(list), defaultdict[UUID, list[UUID]](list)
    for proposal_id, memory_id in items.values_list("proposal_id", "memory_id"):
        members[proposal_id].append(memory_id)
    for memory_id, proposal_id in places:
        fellows[memory_id] += [one for one in members[proposal_id] if one != memory_id]
    return fellows
