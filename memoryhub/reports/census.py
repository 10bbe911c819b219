"""The figures that take a scan to count. Pages count a small store afresh, and read a large one's last census."""

from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Generic, NamedTuple, Self, TypeVar
from uuid import UUID

from django.db.models import Count, F, QuerySet, TextField
from django.db.models.functions import Cast, Left
from django.utils import timezone
from pydantic import BaseModel, Field

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.locks import locked
from memoryhub.core.paging import batched
from memoryhub.models import AuditEntry, AuditMention, Census, Decision, Memory, Workspace
from memoryhub.reports.audit_log import subject_ids
from memoryhub.reports.drift import agents_with_a_past
from memoryhub.reports.groups import sizes_by_agent
from memoryhub.reports.map import Quadrant, quadrant_sizes
from memoryhub.reports.outcomes import Approval, Outcomes, approval_by_kind, outcomes_by_agent, standing_decisions
from memoryhub.reports.score_table import ScoreTable
from memoryhub.vocabulary import ActorKind

MOST_COUNTED_LIVE = 1000
# Each takes 5 MB for 100,000 memories.
SCORE_TABLES_KEPT = 4
RECENT = timedelta(days=30)
# Every time zone's days begin on a quarter of an hour, so these add up to anyone's days.
SLOT_SECONDS = 15 * 60

# Counts of recent events, by the Unix time at which their slot begins.
Timeline = dict[int, int]
# An entry can name a thousand ids, and other writers wait while they are stored.
ENTRIES_PER_TURN = 25


class Figures(BaseModel):
    """A part of the census. Every field has a default, so that an older census can still be read."""

    @classmethod
    @abstractmethod
    def count(cls, actor: Actor) -> Self: ...


Part = TypeVar("Part", bound=Figures)


class StoreFigures(Figures):
    stored: int = 0
    quadrants: dict[Quadrant, int] = Field(default_factory=dict)
    written: Timeline = Field(default_factory=dict)
    decided_by_people: Timeline = Field(default_factory=dict)
    decided_by_autopilot: Timeline = Field(default_factory=dict)
    recent_approvals: dict[str, Approval] = Field(default_factory=dict)
    approvals: dict[str, Approval] = Field(default_factory=dict)

    @classmethod
    def count(cls, actor: Actor) -> Self:
        memories, decisions = access.visible_memories(actor), standing_decisions(actor)
        return cls(
            stored=memories.count(),
            quadrants=quadrant_sizes(actor),
            written=_timeline(memories),
            decided_by_people=_timeline(decisions.exclude(changeset__actor_kind=ActorKind.SYSTEM)),
            decided_by_autopilot=_timeline(decisions.filter(changeset__actor_kind=ActorKind.SYSTEM)),
            recent_approvals=approval_by_kind(actor, since=timezone.now() - RECENT),
            approvals=approval_by_kind(actor),
        )


class AgentFigures(Figures):
    with_a_past: list[str] = Field(default_factory=list)
    outcomes: dict[str, Outcomes] = Field(default_factory=dict)

    @classmethod
    def count(cls, actor: Actor) -> Self:
        return cls(with_a_past=agents_with_a_past(actor.workspace), outcomes=outcomes_by_agent(actor.workspace))


class GroupFigures(Figures):
    """Not by user or file, whose names must go the moment that they are erased."""

    by_agent: dict[str, int] = Field(default_factory=dict)

    @classmethod
    def count(cls, actor: Actor) -> Self:
        return cls(by_agent=sizes_by_agent(actor))


PARTS: dict[type[Figures], str] = {StoreFigures: "store", AgentFigures: "agents", GroupFigures: "groups"}


@dataclass(frozen=True)
class Reading(Generic[Part]):
    figures: Part
    taken_at: datetime | None
    """None for a large store that awaits its first census. Its figures are then empty."""
    is_live: bool = False


def read_figures(part: type[Part], actor: Actor) -> Reading[Part]:
    """For members' pages: a census covers the whole workspace, and knows nothing of a token's pins."""
    if not actor.workspace.memories.all()[MOST_COUNTED_LIVE:].exists():
        return Reading(part.count(actor), timezone.now(), is_live=True)
    if census := Census.objects.filter(workspace=actor.workspace).defer("scores").first():
        return Reading(part.model_validate(census.figures.get(PARTS[part], {})), census.taken_at)
    return Reading(part(), None)


class CountedScores(NamedTuple):
    table: ScoreTable
    taken_at: datetime


def read_scores(actor: Actor) -> CountedScores | None:
    """For members' pages. None if the store is small, or has not been counted since it grew large or was restored."""
    workspace = actor.workspace
    if not _has_many_active(workspace):
        return None
    censuses = Census.objects.filter(workspace=workspace, index_epoch=workspace.index_epoch)
    taken_at = censuses.values_list("taken_at", flat=True).first()
    return _stored_scores(workspace.slug, workspace.index_epoch, taken_at) if taken_at else None


@lru_cache(maxsize=SCORE_TABLES_KEPT)
def _stored_scores(slug: str, epoch: UUID, taken_at: datetime) -> CountedScores | None:
    """A newer census may have come meanwhile, and will do as well."""
    censuses = Census.objects.filter(workspace=slug, index_epoch=epoch, taken_at__gte=taken_at).defer("figures")
    if (census := censuses.first()) and census.scores:
        return CountedScores(ScoreTable.from_bytes(bytes(census.scores)), census.taken_at)
    return None


def _has_many_active(workspace: Workspace) -> bool:
    return workspace.memories.active()[MOST_COUNTED_LIVE:].exists()


def _timeline(rows: QuerySet[Memory] | QuerySet[Decision]) -> Timeline:
    recent = rows.filter(created_at__gte=timezone.now() - RECENT - timedelta(days=1))
    # Both databases write a moment in UTC. On SQLite, `TruncMinute` would call Python for each row.
    minutes = recent.annotate(minute=Left(Cast("created_at", TextField()), len("2030-01-31 23:59")))
    timeline: Counter[int] = Counter()
    for minute, count in minutes.values_list("minute").annotate(Count("pk")).order_by():
        moment = datetime.fromisoformat(minute).replace(tzinfo=UTC)
        timeline[int(moment.timestamp()) // SLOT_SECONDS * SLOT_SECONDS] += count
    return timeline


def take_census(workspace: Workspace) -> None:
    # Read first: if a restore comes in between, the census is then known to be from before it.
    epoch = Workspace.objects.values_list("index_epoch", flat=True).get(pk=workspace.pk)
    began = timezone.now()
    _index_audit_log(workspace)
    counter = access.operator_of(workspace)
    figures = {name: part.count(counter).model_dump(mode="json") for part, name in PARTS.items()}
    table = ScoreTable.count(counter) if _has_many_active(workspace) else None
    scores = table.to_bytes() if table else None
    with locked(workspace):
        Census(workspace=workspace, taken_at=began, index_epoch=epoch, figures=figures, scores=scores).save()


def renew_outdated_scores() -> None:
    """An erasure outdates a census's scores, and until they are counted again each look at the map scans the store."""
    outdated = Census.objects.exclude(scores=None).exclude(index_epoch=F("workspace__index_epoch"))
    for workspace in Workspace.objects.filter(pk__in=outdated.values("workspace")):
        take_census(workspace)


def _index_audit_log(workspace: Workspace) -> None:
    """Goes by what is missing rather than by what is new, since a restore brings old entries."""
    missing = list(workspace.audit_entries.filter(mentions=None).values_list("pk", flat=True))
    for keys in batched(missing, ENTRIES_PER_TURN):
        entries = AuditEntry.objects.filter(pk__in=keys).values_list("pk", "ids")
        mentions = [AuditMention(entry_id=key, subject_id=one) for key, ids in entries for one in subject_ids(ids)]
        with locked(workspace):
            AuditMention.objects.bulk_create(mentions, ignore_conflicts=True)
