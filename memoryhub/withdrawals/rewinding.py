"""Rolls an agent or a workspace back to a moment."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from memoryhub.backups.creating import safeguard
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.errors import Invalid, Outdated
from memoryhub.memories.twins import unexpired_with_keys
from memoryhub.memories.writing import writing
from memoryhub.models import Backup, Changeset, Memory, ProposalItem, Signal, Version
from memoryhub.models.base import digest_of
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.schemas import RewindTarget
from memoryhub.vocabulary import LIVE_STATUSES, TRUST_SIGNALS, ActorKind, Event, Status

# A member who does these neither writes nor judges the memory itself.
IMPERSONAL = (Event.MEMORY_IMPORTED, Event.IMPORT_UNDONE, Event.CHANGE_UNDONE, Event.SOURCE_WITHDRAWN)


class Effect(StrEnum):
    DELETE = auto()
    """It did not exist yet."""
    RESTORE = auto()
    """It was active then, and is not now."""
    REVERT = auto()


@dataclass(frozen=True)
class Step:
    memory: Memory
    then: Version | None
    people: list[str]
    """The members who wrote, changed, confirmed or decided on it since."""

    @property
    def changes(self) -> dict[str, Any]:
        return self.then.content() if self.then else {"status": Status.DELETED}

    @property
    def effect(self) -> Effect:
        if self.then is None:
            return Effect.DELETE
        return Effect.RESTORE if self.then.status == Status.ACTIVE != self.memory.status else Effect.REVERT


@dataclass(frozen=True)
class RewindPlan:
    steps: list[Step]
    skipped: list[Step]
    """A memory that the rewind does not touch now says the same."""
    withdrawn: list[Step]
    """Skipped too, since going back would undo a withdrawal."""

    @property
    def digest(self) -> str:
        return digest_of(
            *(f"{one.memory.id}:{one.memory.version}:{one.then and one.then.number}:{one.people}" for one in self.steps)
        )


def rewind(target: RewindTarget, *, previewed: str, actor: Actor) -> Changeset:
    """Rolls an agent or the workspace back, as new versions. `previewed` is the `digest` of the plan that was seen."""
    access.require_admin(actor)
    _as_previewed(actor, target, previewed)
    safeguard(author=actor, trigger=Backup.Trigger.BEFORE_ROLLBACK)
    with writing(actor, Event.MEMORY_REWOUND) as write:
        # Writers carried on during the backup.
        plan = _as_previewed(actor, target, previewed)
        changeset = write.make_undoable()
        changeset.rewound_to, changeset.rewound_agent = target.to, target.agent
        changeset.save(update_fields=["rewound_to", "rewound_agent"])
        write.revise_all([(step.memory, step.changes) for step in plan.steps])
    return changeset


def _as_previewed(actor: Actor, target: RewindTarget, previewed: str) -> RewindPlan:
    plan = plan_rewind(actor, target)
    if plan.digest != previewed:
        raise Outdated(_("Memories have changed since the preview. Look at it again."))
    if not plan.steps:
        raise Invalid(_("Nothing has changed since then."))
    return plan


def plan_rewind(actor: Actor, target: RewindTarget) -> RewindPlan:
    access.require_admin(actor)
    memories = _changed_since(actor, target)
    # A memory that a backup brought back from the emptied trash can have versions without words.
    versions = Version.objects.current_at(target.to).filter(memory__in=memories).exclude(text="")
    then = {version.memory_id: version for version in versions}
    people = _people_since(memories, target.to)
    steps = [Step(memory, then.get(memory.id), sorted(people[memory.id])) for memory in memories.order_by("id")]
    steps = [step for step in steps if step.memory.content() | step.changes != step.memory.content()]
    tainted = _withdrawn_since(memories, target.to, then)
    withdrawn = [step for step in steps if step.memory.id in tainted]
    steps = [step for step in steps if step.memory.id not in tainted]
    keys = {step.memory.id: step.then.key() for step in steps if step.then and step.then.status in LIVE_STATUSES}
    moving = {step.memory.id for step in steps}
    holders = unexpired_with_keys(actor.workspace, keys.values())
    taken = {holder.repeat_key for holder in holders if holder.id not in moving}
    return RewindPlan(
        steps=[step for step in steps if keys.get(step.memory.id) not in taken],
        skipped=[step for step in steps if keys.get(step.memory.id) in taken],
        withdrawn=withdrawn,
    )


def _changed_since(actor: Actor, target: RewindTarget) -> MemoryQuerySet:
    memories = access.visible_memories(actor).filter(updated_at__gt=target.to)
    if not target.agent:
        return memories
    wrote = Q(actor_kind=ActorKind.AGENT, actor_name=target.agent) & (Q(number=1) | Q(created_at__gt=target.to))
    its_own = Exists(Version.objects.filter(wrote | Q(agent_id=target.agent), memory=OuterRef("pk")))
    # What gave way to one of its memories must come back when that goes.
    return memories.filter(its_own | Q(successor_id__in=memories.filter(its_own).values("id")))


def _people_since(memories: MemoryQuerySet, moment: datetime) -> defaultdict[UUID, set[str]]:
    since = {"memory__in": memories, "actor_kind": ActorKind.MEMBER, "created_at__gt": moment}
    versions = Version.objects.filter(changeset__undone_at=None, **since).exclude(event__in=IMPERSONAL)
    signals = Signal.objects.standing().filter(kind__in=TRUST_SIGNALS, **since)
    # The side that wins a conflict gets no version.
    decided = ProposalItem.objects.filter(
        memory__in=memories,
        proposal__decisions__changeset__actor_kind=ActorKind.MEMBER,
        proposal__decisions__changeset__created_at__gt=moment,
        proposal__decisions__changeset__undone_at=None,
    )
    people = defaultdict(set)
    for memory_id, name in (
        *versions.values_list("memory", "actor_name"),
        *signals.values_list("memory", "actor_name"),
        *decided.values_list("memory", "proposal__decisions__changeset__actor_name"),
    ):
        people[memory_id].add(name)
    return people


def _withdrawn_since(memories: MemoryQuerySet, moment: datetime, then: dict[UUID, Version]) -> set[UUID]:
    """Those whose version of that moment holds something that a withdrawal has taken back since."""
    withdrawals = Version.objects.filter(
        memory__in=memories, event=Event.SOURCE_WITHDRAWN, changeset__undone_at=None, created_at__gt=moment
    )
    standing = set(withdrawals.values_list("pk", flat=True))
    histories = defaultdict(list)
    for version in Version.objects.filter(memory__in=withdrawals.values("memory")).order_by("number"):
        if version.memory_id in then and version.number >= then[version.memory_id].number:
            histories[version.memory_id].append(version)
    return {
        memory_id
        for memory_id, history in histories.items()
        for place, version in enumerate(history)
        if version.pk in standing and _reaches_behind(history[:place], version)
    }


def _reaches_behind(history: Sequence[Version], withdrawal: Version) -> bool:
    """A withdrawal that only went back to values within this history took nothing from its first version."""
    before = history[-1]
    if withdrawal.status == Status.DISABLED != before.status:
        return True
    changes = {name: value for name, value in withdrawal.content().items() if value != getattr(before, name)}
    return any(all(getattr(version, name) != value for version in history) for name, value in changes.items())
