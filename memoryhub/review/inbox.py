"""What waits for review, and what has been decided."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from uuid import UUID

from django.db.models import Count, Exists, Max, Min, OuterRef, Prefetch, Q, TextField, Window
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Left, RowNumber
from django.db.models.lookups import LessThanOrEqual
from django.utils import timezone
from pydantic import BaseModel, Field

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import Page, first_page, page_of
from memoryhub.models import (
    Batch,
    Changeset,
    Conversation,
    Decision,
    Memory,
    Proposal,
    ProposalConversation,
    ProposalItem,
)
from memoryhub.models.categories import Category, in_category
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.proposals import waiting_on
from memoryhub.schemas.values import Label
from memoryhub.vocabulary import ActorKind, ProposalKind

AUTOPILOT = "autopilot"
# A slip of the finger must not take back yesterday's work.
UNDO_BY_KEY_LASTS = timedelta(hours=1)
LINES_PER_ROW = 2
LINE_CHARACTERS = 140
AGE_BORDERS = (1, 3, 7, 30)


class InboxFilter(BaseModel):
    """Which of the waiting proposals."""

    category: Category | None = None
    kind: ProposalKind | None = None
    agent: Label | None = Field(default=None, description="Asked for it, wrote a memory on it, or is its `agent_id`.")
    user_id: Label | None = None
    days: int | None = Field(default=None, ge=0, le=36500, description="It has waited at least this long.")
    assignee: Label | None = None
    snoozed: bool = Field(default=False, description="Those that are snoozed, in place of the others.")


@dataclass(frozen=True)
class Backlog:
    count: int
    oldest: datetime | None
    newest: datetime | None


@dataclass
class Gist:
    lines: list[str] = field(default_factory=list)
    conversations: list[Conversation] = field(default_factory=list)
    more: int = 0


@dataclass(frozen=True)
class Step:
    """A proposal, and the page of the list that has it."""

    proposal_id: UUID
    cursor: UUID | None


@dataclass(frozen=True)
class Workload:
    by_kind: dict[str, int]
    by_age: list[int]
    """Younger than each of `AGE_BORDERS` (in days), and then the rest."""
    mine: int
    oldest: Proposal | None

    @property
    def total(self) -> int:
        return sum(self.by_kind.values())


def waiting(actor: Actor, wanted: InboxFilter) -> ProposalQuerySet:
    now = timezone.now()
    exact = wanted.model_dump(include={"kind", "user_id", "assignee"}, exclude_none=True)
    proposals = access.visible_proposals(actor).open().filter(**exact)
    asleep = Q(snoozed_until__gt=now)
    proposals = proposals.filter(asleep) if wanted.snoozed else proposals.exclude(asleep)
    if wanted.category:
        proposals = proposals.filter(in_category(wanted.category))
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


def next_waiting(actor: Actor, wanted: InboxFilter, *, after: UUID) -> UUID | None:
    return waiting(actor, wanted).most_urgent_first(after=after).values_list("pk", flat=True).first()


def load_next_waiting(actor: Actor, wanted: InboxFilter, *, after: UUID) -> Proposal | None:
    following = waiting(actor, wanted).most_urgent_first(after=after).first()
    return following.with_items() if following else None


def proposals_about(actor: Actor, memory: Memory) -> list[Proposal]:
    return list(access.visible_proposals(actor).filter(pk__in=waiting_on([memory])).with_items().order_by("pk"))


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


def last_decision_of(actor: Actor) -> Decision | Batch | None:
    """The latest that the actor made a short while ago, on one proposal or on many, and that still stands."""
    since = timezone.now() - UNDO_BY_KEY_LASTS
    own = _made_in(workspace=actor.workspace, undone_at=None, batch_id=None, **actor.stamp())
    decision = Decision.objects.filter(own, created_at__gt=since).order_by("-created_at").first()
    has_decided = Exists(Changeset.objects.filter(batch_id=OuterRef("pk"), undone_at=None))
    stands = Q(state=Batch.State.DECIDING) | Q(has_decided, state=Batch.State.DECIDED)
    batch = actor.workspace.batches.filter(stands, created_at__gt=since, **actor.stamp()).order_by("id").last()
    made: list[Decision | Batch] = [one for one in (decision, batch) if one]
    return max(made, key=lambda one: one.created_at, default=None)


def _made_in(**changeset: object) -> Exists:
    return Exists(Changeset.objects.filter(pk=OuterRef("changeset"), **changeset))


def page_of_queue(actor: Actor, wanted: InboxFilter, *, cursor: UUID | None, limit: int) -> Page[Proposal]:
    return first_page(waiting(actor, wanted).most_urgent_first(after=cursor).defer("details"), limit)


def gists_of(proposals: Sequence[Proposal]) -> dict[UUID, Gist]:
    """The list is drawn after every decision, so this loads only the words that it shows."""
    gists: defaultdict[UUID, Gist] = defaultdict(Gist)
    rank = Window(RowNumber(), partition_by="proposal_id", order_by="id")
    is_shown: Q = Q(LessThanOrEqual(rank, LINES_PER_ROW))
    on_the_card = Window(Count("id"), partition_by="proposal_id")
    items = ProposalItem.objects.filter(is_shown, proposal__in=proposals).annotate(total=on_the_card)
    for proposal_id, total, line in items.values_list("proposal_id", "total", Left("version__text", LINE_CHARACTERS)):
        gists[proposal_id].lines.append(line)
        gists[proposal_id].more = max(total - LINES_PER_ROW, 0)
    archived = ProposalConversation.objects.filter(proposal__in=[one for one in proposals if one.id not in gists])
    for item in archived.filter(is_shown).annotate(total=on_the_card).select_related("conversation"):
        gists[item.proposal_id].conversations.append(item.conversation)
        gists[item.proposal_id].more = max(item.total - LINES_PER_ROW, 0)
    return gists


def steps_from(
    actor: Actor, wanted: InboxFilter, current: UUID, *, page: Page[Proposal], cursor: UUID | None, limit: int
) -> tuple[Step | None, Step | None]:
    """The proposals before and after the current one. Only the edges of the page take a query."""
    ids = [proposal.id for proposal in page.items]
    before = after = None
    if current in ids[1:]:
        before = Step(ids[ids.index(current) - 1], cursor)
    elif cursor or current not in ids:
        earlier = list(waiting(actor, wanted).nearest_before(current).values_list("pk", flat=True)[: limit + 1])
        if earlier:
            its_page = earlier[limit] if len(earlier) > limit else None
            before = Step(earlier[0], cursor if earlier[0] in ids else its_page)
    if current in ids[:-1]:
        after = Step(ids[ids.index(current) + 1], cursor)
    elif (page.next or current not in ids) and (later := next_waiting(actor, wanted, after=current)):
        after = Step(later, cursor if later in ids else current)
    return before, after


def workload_of(actor: Actor) -> Workload:
    now, proposals = timezone.now(), waiting(actor, InboxFilter())
    older = {f"over_{days}": Count("kind", Q(created_at__lte=now - timedelta(days=days))) for days in AGE_BORDERS}
    kinds = list(proposals.values("kind").annotate(all=Count("*"), mine=Count("kind", Q(assignee=actor.name)), **older))
    at_least = [sum(kind[name] for kind in kinds) for name in ("all", *older)]
    return Workload(
        by_kind={kind["kind"]: kind["all"] for kind in kinds},
        by_age=[more - fewer for more, fewer in pairwise([*at_least, 0])],
        mine=sum(kind["mine"] for kind in kinds),
        oldest=proposals.order_by("pk").first(),
    )
