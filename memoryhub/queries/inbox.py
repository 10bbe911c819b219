"""What waits for review, and what has been decided."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Count, Exists, Max, Min, OuterRef, Prefetch, Q, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.drafts import InboxFilter
from memoryhub.models import Changeset, Decision, Memory, Proposal, ProposalConversation, ProposalItem
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.queries.paging import Page, page_of
from memoryhub.queries.proposals import open_cards_on
from memoryhub.vocabulary import ActorKind

AUTOPILOT = "autopilot"
# A slip of the finger must not take back yesterday's work.
UNDO_BY_KEY_LASTS = timedelta(hours=1)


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
        wrote = Exists(ProposalItem.objects.filter(its, proposal=OuterRef("pk")))
        # Without the cast, SQLite would read the name as JSON.
        proposals = proposals.alias(asker=Cast(KT("details__by"), TextField())).filter(wrote | Q(asker=wanted.agent))
    return proposals


def backlog_of(actor: Actor) -> Backlog:
    """Less what is snoozed."""
    awake = waiting(actor, InboxFilter())
    return Backlog(**awake.aggregate(count=Count("*"), oldest=Min("created_at"), newest=Max("created_at")))


def waiting_by_kind(actor: Actor, wanted: InboxFilter) -> dict[str, int]:
    return dict(waiting(actor, wanted).values_list("kind").annotate(count=Count("*")))


def next_waiting(actor: Actor, wanted: InboxFilter, *, after: UUID) -> UUID | None:
    return waiting(actor, wanted).most_urgent_first(after=after).values_list("pk", flat=True).first()


def waiting_on(actor: Actor, memory: Memory) -> list[Proposal]:
    return list(access.visible_proposals(actor).filter(pk__in=open_cards_on([memory])).with_items().order_by("pk"))


def list_decisions(actor: Actor, *, by_autopilot: bool = False, cursor: UUID | None, limit: int) -> Page[Decision]:
    """Newest first, with those that were undone."""
    items = Prefetch("proposal__items", ProposalItem.objects.select_related("memory", "version"))
    archived = Prefetch("proposal__conversation_items", ProposalConversation.objects.select_related("conversation"))
    # With a join, the database would sort all of the workspace's decisions to find the newest.
    decisions = Decision.objects.filter(Exists(access.visible_proposals(actor).filter(pk=OuterRef("proposal"))))
    if by_autopilot:
        decisions = decisions.filter(_made_in(actor_kind=ActorKind.SYSTEM, actor_name=AUTOPILOT))
    decisions = decisions.select_related("changeset", "proposal")
    decisions = decisions.prefetch_related(items, archived, "changeset__versions")
    return page_of(decisions, cursor=cursor, limit=limit, newest_first=True)


def is_by_autopilot(decision: Decision) -> bool:
    return (decision.changeset.actor_kind, decision.changeset.actor_name) == (ActorKind.SYSTEM, AUTOPILOT)


def last_decision_of(actor: Actor) -> Decision | None:
    """The latest that the actor made a short while ago, on one card, and that still stands."""
    own = _made_in(workspace=actor.workspace, undone_at=None, batch_id=None, **actor.stamp())
    recent = Decision.objects.filter(own, created_at__gt=timezone.now() - UNDO_BY_KEY_LASTS)
    return recent.order_by("-created_at").first()


def _made_in(**changeset: object) -> Exists:
    return Exists(Changeset.objects.filter(pk=OuterRef("changeset"), **changeset))
