from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import partial
from typing import Any
from uuid import UUID

from memoryhub.access import Actor
from memoryhub.drafts.withdrawing import WithdrawalTarget
from memoryhub.models import Memory, Workspace
from memoryhub.models.base import digest_of
from memoryhub.queries.paging import batched
from memoryhub.queries.withdrawals.others import Reader, readers, witnesses
from memoryhub.queries.withdrawals.sources import trail_of
from memoryhub.queries.withdrawals.tracing import Trace, Tracer
from memoryhub.vocabulary import LIVE_STATUSES, Status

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
    trail = trail_of(actor, target)
    traces = Tracer(trail, partial(witnesses, trail) if target.keep_corroborated else lambda _traces: {}).traces()
    given_by = witnesses(trail, traces)
    spared = given_by if target.keep_corroborated else {}
    steps = [Step(trace, _effect(trace, spared), sorted(given_by.get(trace.memory.id, ()))) for trace in traces]
    blocked = clashing(actor.workspace, {step.memory: step.changes for step in steps if step.changes})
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
        # Filtering on the workspace in Python keeps the database on the key's index.
        for batch in batched(wanted.values())
        for holder in Memory.objects.filter(repeat_key__in=batch)
        if holder.workspace_id == workspace.pk
        and holder.current_status in LIVE_STATUSES
        and (holder not in revisions or wanted.get(holder) == holder.repeat_key)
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
