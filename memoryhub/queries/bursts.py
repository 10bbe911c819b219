"""Agents that have written far more in one hour than they usually do. Imports and people's writes never count."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet

from memoryhub.models import AuditEntry, Workspace
from memoryhub.vocabulary import ActorKind, Event

WRITES = (Event.MEMORY_CREATED, Event.MEMORY_EDITED, Event.MEMORY_DELETED)
WINDOW = timedelta(hours=1)
USUAL_PERIOD = timedelta(days=14)
LEAST_WRITES = 200
TIMES_THE_USUAL = 3

Writes = tuple[datetime, int]
"""When, and how many."""


@dataclass(frozen=True)
class Burst:
    agent: str
    since: datetime
    count: int


def bursts_since(workspace: Workspace, since: datetime, *, besides: Collection[str] = ()) -> Iterator[Burst]:
    entries = workspace.audit_entries.filter(event__in=WRITES, actor_kind=ActorKind.AGENT)
    for agent, writes in _by_agent(entries.filter(created_at__gte=since).exclude(actor_name__in=besides)).items():
        start, count = _busiest_window(writes, default=since)
        if count >= LEAST_WRITES:
            earlier = entries.filter(actor_name=agent, created_at__gte=since - USUAL_PERIOD, created_at__lt=since)
            _start, usual = _busiest_window(_by_agent(earlier)[agent], default=since)
            if count >= TIMES_THE_USUAL * usual:
                yield Burst(agent, start, count)


def _by_agent(entries: QuerySet[AuditEntry]) -> defaultdict[str, list[Writes]]:
    writes = defaultdict(list)
    for agent, at, ids in entries.order_by("created_at").values_list("actor_name", "created_at", "ids").iterator():
        writes[agent].append((at, len(ids)))
    return writes


def _busiest_window(writes: Iterable[Writes], *, default: datetime) -> Writes:
    window: deque[Writes] = deque()
    start, most, total = default, 0, 0
    for at, count in writes:
        window.append((at, count))
        total += count
        while window[0][0] <= at - WINDOW:
            total -= window.popleft()[1]
        if total > most:
            start, most = window[0][0], total
    return start, most
