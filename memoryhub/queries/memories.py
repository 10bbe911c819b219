"""Lists of memories, and the disputes that they are in."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.drafts import MemoryFilter
from memoryhub.models import Memory, ProposalItem
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.queries.paging import Page, page_of
from memoryhub.queries.words import has_words, is_searchable_with_words
from memoryhub.vocabulary import Status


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
    items = ProposalItem.objects.in_dispute(for_user=for_user, as_of=as_of)
    items = items.filter(memory__in=[memory.id for memory in memories]).order_by()
    rivals: defaultdict[UUID, set[UUID]] = defaultdict(set)
    for memory_id, peers in items.values_list("memory_id", "peers"):
        rivals[memory_id].update(map(UUID, peers))
    hidden = access.hidden_among(reader, set().union(*rivals.values())) if reader else set()
    for memory in memories:
        memory.conflicts_with = sorted(rivals[memory.id] - hidden)
