"""What withdrawing a source would change, and who else gave or was given its memories."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum, auto
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef

from memoryhub.core.access import Actor
from memoryhub.core.paging import batched
from memoryhub.memories.twins import unexpired_with_keys
from memoryhub.models import Memory, RecallTally, Signal, Workspace
from memoryhub.models.base import digest_of
from memoryhub.schemas.administration import WithdrawalTarget
from memoryhub.vocabulary import LIVE_STATUSES, ActorKind, SignalKind, Status
from memoryhub.withdrawals.sources import Trail, trail_of
from memoryhub.withdrawals.tracing import Trace, Tracer

# Unlike a deleted memory, a disabled one answers a repeat, and only a reviewer can bring it back.
DISABLING = {"status": Status.DISABLED, "successor_id": None}
OUT_ALREADY = (Status.DISABLED, Status.REJECTED, Status.DELETED)


class Effect(StrEnum):
    DISABLE = auto()
    REVERT = auto()
    RESTORE = auto()
    """It was out of use, and comes back."""
    KEEP = auto()


@dataclass(frozen=True)
class Step:
    trace: Trace
    effect: Effect
    also_given_by: list[str]

    @property
    def memory(self) -> Memory:
        return self.trace.memory

    @property
    def changes(self) -> dict[str, Any]:
        if self.effect == Effect.KEEP:
            return {}
        earlier = {name: getattr(version, name) for name, version in self.trace.origins.items()}
        return earlier | DISABLING if self.effect == Effect.DISABLE else earlier


@dataclass
class Reader:
    name: str
    last_at: datetime
    memories: int = 0
    times: int = 0


@dataclass(frozen=True)
class WithdrawalPlan:
    steps: list[Step]
    signal_ids: list[UUID]
    conversation_ids: list[UUID]
    restored_conversation_ids: list[UUID]
    proposal_ids: list[UUID]
    """The changes that it asked for, and that still wait."""
    recalled_by: list[Reader]

    @property
    def changing(self) -> list[Step]:
        return [step for step in self.steps if step.effect != Effect.KEEP]

    @property
    def other_ids(self) -> list[UUID]:
        return [*self.signal_ids, *self.conversation_ids, *self.restored_conversation_ids, *self.proposal_ids]

    @property
    def is_empty(self) -> bool:
        return not (self.changing or self.other_ids)

    @property
    def digest(self) -> str:
        steps = (f"{step.memory.id}:{step.memory.version}:{step.effect}:{[*step.changes]}" for step in self.changing)
        return digest_of(*steps, *map(str, self.other_ids))


def plan_withdrawal(actor: Actor, target: WithdrawalTarget) -> WithdrawalPlan:
    return plan_along(trail_of(actor, target))


def plan_along(trail: Trail, *, never_spared: Collection[UUID] = ()) -> WithdrawalPlan:
    def spared_among(traces: Sequence[Trace]) -> dict[UUID, set[str]]:
        if not trail.target.keep_corroborated:
            return {}
        return witnesses(trail, [trace for trace in traces if trace.memory.id not in never_spared])

    traces = Tracer(trail, spared_among).traces()
    given_by, spared = witnesses(trail, traces), spared_among(traces)
    steps = [Step(trace, _effect(trace, spared), sorted(given_by.get(trace.memory.id, ()))) for trace in traces]
    blocked = clashing(trail.workspace, {step.memory: step.changes for step in steps if step.changes})
    return WithdrawalPlan(
        steps=[_giving_way(step) if step.memory in blocked else step for step in steps],
        signal_ids=sorted(trail.signal_ids()),
        conversation_ids=sorted(trail.conversations().filter(deleted_at=None).values_list("id", flat=True)),
        restored_conversation_ids=sorted(trail.deleted_conversations().values_list("id", flat=True)),
        proposal_ids=sorted(set(trail.open_requests().values_list("id", flat=True))),
        recalled_by=readers([trace for trace in traces if trace.has_its_words]),
    )


def clashing(workspace: Workspace, revisions: Mapping[Memory, Mapping[str, Any]]) -> set[Memory]:
    """Those that cannot be changed so, because another live memory would then say the same."""
    wanted = {
        memory: Memory(id=memory.id, **memory.content() | dict(changes)).key()
        for memory, changes in revisions.items()
        if changes.get("status", memory.status) in LIVE_STATUSES
    }
    holders = {
        holder.repeat_key: holder
        for holder in unexpired_with_keys(workspace, wanted.values())
        if holder not in revisions or wanted.get(holder) == holder.repeat_key
    }
    return {memory for memory, key in wanted.items() if holders.setdefault(key, memory) != memory}


def _effect(trace: Trace, spared: Collection[UUID]) -> Effect:
    status = trace.memory.status
    if trace.memory.id in spared:
        return Effect.KEEP
    if trace.is_its_making:
        return Effect.KEEP if status in OUT_ALREADY else Effect.DISABLE
    then = trace.origins["status"].status if "status" in trace.origins else status
    if not trace.origins or then == status == Status.DELETED:
        return Effect.KEEP
    return Effect.RESTORE if then in LIVE_STATUSES and status not in LIVE_STATUSES else Effect.REVERT


def _giving_way(step: Step) -> Step:
    """Another memory has its earlier words by now. The source's must still leave recall."""
    return replace(step, effect=Effect.KEEP if step.effect == Effect.RESTORE else Effect.DISABLE)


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
            if signal.claim == memory.claim() and signal.voice != memory.voice:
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
