"""The memories that make up a file or a key."""

from collections.abc import Iterable
from copy import copy
from uuid import UUID

from django.db.models import Q

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.drafts import MemoryChanges
from memoryhub.drafts.pieces import PieceFilter, PieceScope
from memoryhub.models import Memory, Proposal, ProposalItem
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.paging import Page, page_of
from memoryhub.vocabulary import LIVE_STATUSES, ProposalKind, ProposalStatus, Status, Tier

EDIT, DELETE = "edit", "delete"

HeldChanges = dict[UUID, Proposal]


def list_pieces(actor: Actor, wanted: PieceFilter, *, cursor: UUID | None, limit: int) -> Page[Memory]:
    held = held_changes(actor) if wanted.include_held else {}
    page = page_of(candidates(actor, wanted, held).select_related("conversation"), cursor=cursor, limit=limit)
    load_disputes(page.items, reader=actor)
    return Page(as_written(page.items, wanted, held), page.next)


def in_scope(actor: Actor, scope: PieceScope) -> MemoryQuerySet:
    """Each user and agent has addresses of their own."""
    labels = access.pinned_scope(actor, user_id=scope.user_id, agent_id=scope.agent_id)
    # Promotion to an identity labels a piece with that agent, and must not take it out of its file.
    promoted = Q(tier=Tier.IDENTITY, agent_id=labels["agent_id"] or actor.name)
    return access.visible_memories(actor).filter(Q(agent_id=labels["agent_id"]) | promoted, user_id=labels["user_id"])


def held_changes(actor: Actor) -> HeldChanges:
    """For each piece that has one, the actor's latest edit or deletion that waits for a reviewer."""
    if not actor.is_agent:
        return {}
    waiting = actor.workspace.proposals.filter(
        status=ProposalStatus.OPEN, kind=ProposalKind.ADMIT, rule__in=(EDIT, DELETE), details__by=actor.name
    )
    items = ProposalItem.objects.filter(proposal__in=waiting, memory__address__gt="").select_related("proposal")
    return {item.memory_id: item.proposal for item in items.order_by("proposal_id")}


def candidates(actor: Actor, wanted: PieceFilter, held: HeldChanges) -> MemoryQuerySet:
    """What is stored at the wanted addresses, and what is waiting to move there."""
    scoped = in_scope(actor, wanted)
    there = scoped.at(wanted.address) if wanted.address else scoped.under(wanted.address_prefix)
    arriving = [
        memory_id for memory_id, card in held.items() if _is_wanted(card.details["changes"].get("address", ""), wanted)
    ]
    readable = Q(status=Status.ACTIVE)
    if wanted.include_held:
        readable |= Q(actor_kind=actor.kind, actor_name=actor.name)
    return scoped.with_status(*LIVE_STATUSES).filter(readable).within(there, Memory.objects.filter(pk__in=arriving))


def as_written(memories: Iterable[Memory], wanted: PieceFilter, held: HeldChanges) -> list[Memory]:
    """The memories as they would be once the held changes were approved. The changed ones are unsaved copies."""
    pieces = [_changed(memory, held[memory.id]) if memory.id in held else memory for memory in memories]
    return [piece for piece in pieces if piece.status != Status.DELETED and _is_wanted(piece.address, wanted)]


def _changed(memory: Memory, card: Proposal) -> Memory:
    piece = copy(memory)
    piece.status = Status.DELETED if card.rule == DELETE else Status.PENDING
    for name, value in MemoryChanges(version=memory.version, **card.details["changes"]).given().items():
        setattr(piece, name, value)
    return piece


def _is_wanted(address: str, wanted: PieceFilter) -> bool:
    return bool(address) and address.startswith(wanted.address_prefix) and wanted.address in ("", address)
