"""What waits for review, and what has been decided."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Max, Min, Prefetch

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.models import Decision, Memory, Proposal, ProposalConversation, ProposalItem
from memoryhub.queries.paging import Page, page_of
from memoryhub.queries.proposals import open_cards_on
from memoryhub.vocabulary import ProposalKind


@dataclass(frozen=True)
class Backlog:
    count: int
    oldest: datetime | None
    newest: datetime | None


def backlog_of(actor: Actor) -> Backlog:
    waiting = access.visible_proposals(actor).open()
    return Backlog(**waiting.aggregate(count=Count("pk"), oldest=Min("created_at"), newest=Max("created_at")))


def waiting_by_kind(actor: Actor) -> dict[str, int]:
    return dict(access.visible_proposals(actor).open().values_list("kind").annotate(Count("pk")))


def next_waiting(actor: Actor, *, after: UUID, kind: ProposalKind | None) -> UUID | None:
    waiting = access.visible_proposals(actor).open().most_urgent_first(after=after)
    if kind:
        waiting = waiting.filter(kind=kind)
    return waiting.values_list("pk", flat=True).first()


def waiting_on(actor: Actor, memory: Memory) -> list[Proposal]:
    return list(access.visible_proposals(actor).filter(pk__in=open_cards_on([memory])).with_items().order_by("pk"))


def list_decisions(actor: Actor, *, cursor: UUID | None, limit: int) -> Page[Decision]:
    """Newest first, with those that were undone."""
    items = Prefetch("proposal__items", ProposalItem.objects.select_related("memory", "version"))
    archived = Prefetch("proposal__conversation_items", ProposalConversation.objects.select_related("conversation"))
    decisions = Decision.objects.filter(proposal__in=access.visible_proposals(actor))
    decisions = decisions.select_related("changeset", "proposal")
    decisions = decisions.prefetch_related(items, archived, "changeset__versions")
    return page_of(decisions, cursor=cursor, limit=limit, newest_first=True)
