"""Recall as an agent's use of a memory. Uses are counted in memory and written in the background."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, Max, Q, Sum
from django.utils import timezone

from memoryhub.core.access import Actor
from memoryhub.core.locks import locked
from memoryhub.core.paging import batched
from memoryhub.errors import Paused
from memoryhub.memories.context import Context, build_context
from memoryhub.memories.recall import Recalled, find_relevant
from memoryhub.models import Memory, RecallTally, Workspace
from memoryhub.schemas import ContextQuery, RecallQuery
from memoryhub.vocabulary import SignalKind

# Writing a memory back within this time of recalling it is an echo.
ECHO_WINDOW = timedelta(hours=1)
# If the database cannot be written for long, counts are lost rather than the process.
MOST_BUFFERED = 100_000
_buffer_lock = threading.Lock()
RECALLS_KEPT = timedelta(days=180)


class _Key(NamedTuple):
    workspace: str
    memory_id: UUID
    actor_name: str
    day: date


class _Tally(NamedTuple):
    times: int
    first_at: datetime
    last_at: datetime

    def plus(self, other: "_Tally") -> "_Tally":
        return _Tally(self.times + other.times, min(self.first_at, other.first_at), max(self.last_at, other.last_at))


_buffer: dict[_Key, _Tally] = {}


@dataclass(frozen=True)
class Usage:
    recalled: int
    """Within `RECALLS_KEPT`."""
    last_recalled_at: datetime | None
    helped: int
    misled: int


def recall(query: RecallQuery, *, actor: Actor) -> list[Recalled]:
    found = find_relevant(actor, query)
    count_recalls(actor, found, as_of=query.as_of or query.valid_at)
    return found


def recall_context(query: ContextQuery, *, actor: Actor) -> Context:
    context = build_context(actor, query)
    count_recalls(actor, context.items, as_of=query.as_of or query.valid_at)
    return context


def was_recalled(memory: Memory, *, by: str, before: datetime) -> bool:
    """Whether this agent had been given the memory shortly before that moment."""
    since = before - ECHO_WINDOW
    with _buffer_lock:
        buffered = [_buffer.get(_Key(memory.workspace_id, memory.id, by, at.date())) for at in (since, before)]
    if any(tally and tally.first_at <= before and tally.last_at >= since for tally in buffered):
        return True
    return memory.recall_tallies.filter(actor_name=by, first_at__lte=before, last_at__gte=since).exists()


def flush_recalls() -> None:
    """Only one thread of a process may call this. A count stays buffered until it has been written."""
    with _buffer_lock:
        pending = _buffer.copy()
    by_workspace: defaultdict[str, list[_Key]] = defaultdict(list)
    for key in pending:
        by_workspace[key.workspace].append(key)
    for slug, keys in by_workspace.items():
        for batch in batched(keys):
            try:
                _store(Workspace(slug=slug), {key: pending[key] for key in batch})
            except Paused:
                return
            with _buffer_lock:
                for key in batch:
                    tally = _buffer.pop(key)
                    if since := tally.times - pending[key].times:
                        _buffer[key] = tally._replace(times=since)


def forget_old_recalls() -> None:
    RecallTally.objects.filter(last_at__lt=timezone.now() - RECALLS_KEPT).delete()


def count_recalls(actor: Actor, found: Iterable[Recalled], *, as_of: datetime | None = None) -> None:
    if as_of:
        # A look at the past says nothing of what is in use.
        return
    now = timezone.now()
    once = _Tally(1, now, now)
    with _buffer_lock:
        for memory in (one.item for one in found if isinstance(one.item, Memory)):
            key = _Key(actor.workspace.slug, memory.id, actor.name, now.date())
            if key in _buffer:
                _buffer[key] = _buffer[key].plus(once)
            elif len(_buffer) < MOST_BUFFERED:
                _buffer[key] = once


def _store(workspace: Workspace, tallies: dict[_Key, _Tally]) -> None:
    ids, days = {key.memory_id for key in tallies}, {key.day for key in tallies}
    stored = RecallTally.objects.filter(memory__in=ids, day__in=days)
    with locked(workspace):
        for row in stored.values_list("memory_id", "actor_name", "day", "count", "first_at", "last_at"):
            if (key := _Key(workspace.slug, *row[:3])) in tallies:
                tallies[key] = tallies[key].plus(_Tally(*row[3:]))
        # A restore may have removed a memory since it was recalled.
        existing = set(Memory.objects.filter(pk__in=ids).values_list("pk", flat=True))
        RecallTally.objects.bulk_create(
            (
                RecallTally(memory_id=memory_id, actor_name=name, day=day, count=times, first_at=first, last_at=last)
                for (_slug, memory_id, name, day), (times, first, last) in tallies.items()
                if memory_id in existing
            ),
            update_conflicts=True,
            unique_fields=["memory", "actor_name", "day"],
            update_fields=["count", "first_at", "last_at"],
        )


def usage_of(memory: Memory) -> Usage:
    recalls = memory.recall_tallies.aggregate(recalled=Sum("count", default=0), last_recalled_at=Max("last_at"))
    outcomes = memory.signals.standing().aggregate(
        helped=Count("id", filter=Q(kind=SignalKind.HELPED)), misled=Count("id", filter=Q(kind=SignalKind.MISLED))
    )
    return Usage(**recalls, **outcomes)
