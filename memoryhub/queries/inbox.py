"""What waits for review, and what has been decided."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Count, Exists, Max, Min, OuterRef, Prefetch, Q
from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.drafts import InboxFilter
from memoryhub.models import Decision, Memory, Proposal, ProposalConversation, ProposalItem
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.queries.paging import Page, page_of
from memoryhub.queries.proposals import open_cards_on
from memoryhub.vocabulary import ProposalKind


@dataclass(frozen=True)
class Backlog:
    count: int
    oldest: datetime | None
    newest: datetime | None


def waiting(actor: Actor, wanted: InboxFilter) -> ProposalQuerySet:
    now = timezone.now()
    exact = wanted.model_dump(include={"kind", "user_id", "assignee"}, exclude_none=True)
    proposals = access.visible_proposals(actor).open().filter(**exact)
    asleep = Q(snoozed_until__gt=now)
    proposals = proposals.filter(asleep) if wanted.snoozed else proposals.exclude(asleep)
    if wanted.days:
        proposals = proposals.filter(created_at__lte=now - timedelta(days=wanted.days))
    if wanted.agent:
        its = Q(version__actor_name=wanted.agent) | Q(version__agent_id=wanted.agent)
        proposals = proposals.filter(Exists(ProposalItem.objects.filter(its, proposal=OuterRef("pk"))))
    return proposals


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
