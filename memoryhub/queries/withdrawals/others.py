"""Who else had to do with a source's memories: those who gave the same, and those who were given them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef

from memoryhub.models import RecallTally, Signal
from memoryhub.queries.paging import batched
from memoryhub.queries.withdrawals.sources import Trail
from memoryhub.queries.withdrawals.tracing import Trace
from memoryhub.vocabulary import ActorKind, SignalKind


@dataclass
class Reader:
    name: str
    last_at: datetime
    memories: int = 0
    times: int = 0


def witnesses(trail: Trail, traces: Sequence[Trace]) -> dict[UUID, set[str]]:
    """By memory, the other sources of the words that are to go. An agent that had recalled them is only an echo."""
    going = {trace.memory.id: trace for trace in traces if trace.has_its_words}
    names = defaultdict(set, {key: set(trace.reworded_by) for key, trace in going.items() if trace.reworded_by})
    recalled = RecallTally.objects.filter(
        memory=OuterRef("memory"), actor_name=OuterRef("actor_name"), first_at__lte=OuterRef("created_at")
    )
    support = Signal.objects.standing().filter(kind__in=(SignalKind.CORROBORATED, SignalKind.CONFIRMED), via=None)
    support = support.exclude(trail.marks.signals).exclude(Exists(recalled), actor_kind=ActorKind.AGENT)
    for batch in batched(going):
        for signal in support.filter(memory__in=batch):
            memory = going[signal.memory_id].memory
            if signal.claim == memory.claim() and signal.voice not in memory.voices:
                names[memory.id].add(signal.actor_name)
    return dict(names)


def readers(traces: Sequence[Trace]) -> list[Reader]:
    """Those who were given the memories since the source touched them, to the day. The most exposed come first."""
    found: dict[str, Reader] = {}
    for batch in batched(traces):
        since = {trace.memory.id: trace.since for trace in batch}
        given: set[tuple[str, UUID]] = set()
        tallies = RecallTally.objects.filter(memory__in=since).values_list("actor_name", "memory", "count", "last_at")
        for name, memory_id, times, last_at in tallies:
            if last_at >= since[memory_id]:
                reader = found.setdefault(name, Reader(name, last_at))
                reader.memories += (name, memory_id) not in given
                reader.times, reader.last_at = reader.times + times, max(reader.last_at, last_at)
                given.add((name, memory_id))
    return sorted(found.values(), key=lambda reader: (-reader.times, reader.name))
