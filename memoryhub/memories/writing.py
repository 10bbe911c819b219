"""The one write path. Only erasing and restoring touch a memory's rows directly, and within such a write."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.core import audit
from memoryhub.core.access import Actor
from memoryhub.core.bulk_insert import Columns, columns_of, insert_all, insert_columns
from memoryhub.core.locks import locked
from memoryhub.core.paging import batched
from memoryhub.errors import InTheWay, Outdated
from memoryhub.memories.proposing import propose_for
from memoryhub.memories.reporting import renew
from memoryhub.memories.tallies import SCORE_FIELDS, tally, tally_stored
from memoryhub.memories.twins import live_with_keys
from memoryhub.memories.validity import following
from memoryhub.models import Changeset, Memory, Signal, Version
from memoryhub.models.base import new_id
from memoryhub.models.memories import CONTENT_FIELDS
from memoryhub.proposals import outdate_proposals
from memoryhub.search.entries import heirs_of, index_memories
from memoryhub.vocabulary import LIVE_STATUSES, ActorKind, Event, Status

REVISED_FIELDS = (*CONTENT_FIELDS, *SCORE_FIELDS, "version", "repeat_key", "updated_at")

Revision = tuple[Memory, Mapping[str, Any]]


@contextmanager
def writing(actor: Actor, event: Event, *, note: str = "") -> Iterator["Write"]:
    """One transaction, one turn at the workspace's lock and, if anything changed, one audit entry.

    Fetch what you mean to change inside the block: only there is it sure to be current.
    """
    with locked(actor.workspace):
        write = Write(actor, event, note)
        yield write
        write.follow_announcements()
        for memories in batched(write.memories.values()):
            propose_for(actor, memories)
        if write.touched:
            audit.record(actor, event, workspace=actor.workspace, ids=dict.fromkeys(write.touched))


@dataclass
class Write:
    actor: Actor
    event: Event
    note: str = ""
    changeset: Changeset | None = None
    touched: list[UUID] = field(default_factory=list)
    """The ids for the audit entry."""
    memories: dict[UUID, Memory] = field(default_factory=dict)
    announced: dict[UUID, datetime] = field(default_factory=dict)
    """When those of the revised memories that had not begun were due to."""
    revised: set[UUID] = field(default_factory=set)

    def make_undoable(self, *, batch_id: UUID | None = None, removals: int = 0) -> Changeset:
        """Gathers the versions and signals that follow."""
        changesets = self.actor.workspace.changesets
        self.changeset = changesets.create(event=self.event, batch_id=batch_id, removals=removals, **self.actor.stamp())
        return self.changeset

    def create(self, memories: Sequence[Memory]) -> None:
        if not memories:
            return
        # One moment for all, by which the judge knows what was written together.
        moment = max(memory.created_at for memory in memories)
        for memory in memories:
            memory.repeat_key, memory.updated_at = memory.key(), moment
            tally(memory)
        self._make_room_for(memories)
        insert_all(memories)
        self._record(memories)

    def revise(self, memory: Memory, **changes: Any) -> None:
        self.revise_all([(memory, changes)])

    def revise_all(self, revisions: Sequence[Revision]) -> None:
        # Those that give up a live key go first, since a later chunk may need it.
        by_liveness = sorted(revisions, key=lambda one: one[1].get("status", one[0].status) in LIVE_STATUSES)
        for chunk in batched(by_liveness):
            self._revise_chunk(chunk)

    def _revise_chunk(self, revisions: Sequence[Revision]) -> None:
        now = timezone.now()
        memories = [memory for memory, _changes in revisions]
        former_survivors = _survivors_of(memories)
        # A successor is found by the words of what it replaced, for as long as that is superseded and has them.
        lenders = [one.id for one, changes in revisions if _may_change_heirs(one.status, changes.get("status"))]
        former_heirs = heirs_of(lenders)
        # An actor can be older than the last restore.
        self.actor.workspace.refresh_from_db(fields=["version_floor"])
        for memory, changes in revisions:
            if memory.valid_from and not memory.has_begun(now):
                self.announced.setdefault(memory.id, memory.valid_from)
            for name, value in changes.items():
                setattr(memory, name, value)
            memory.version = self.actor.workspace.version_after(memory.version)
            self.revised.add(memory.id)
            memory.repeat_key, memory.updated_at = memory.key(), now
        tally_stored(memories)
        self._make_room_for(memories)
        if len(memories) > 1:
            # Uniqueness is checked row by row, and one row may be taking the key that another gives up.
            Memory.objects.filter(pk__in=[memory.pk for memory in memories]).update(status=Status.DISABLED)
        Memory.objects.bulk_create(memories, update_conflicts=True, unique_fields=["id"], update_fields=REVISED_FIELDS)
        self._record(memories)
        renew(self.actor.workspace, outdate_proposals(self.actor.workspace, memories=memories))
        superseded = [memory.id for memory in memories if memory.status == Status.SUPERSEDED]
        if heirs := (former_heirs | heirs_of(superseded)) - {memory.id for memory in memories}:
            index_memories(self.actor.workspace, list(Memory.objects.filter(pk__in=heirs)))
        # A memory that leaves a merge, or returns to one, takes its evidence along.
        if affected := former_survivors | _survivors_of(memories):
            known = self.memories
            self.rescore([known.get(survivor.id, survivor) for survivor in Memory.objects.filter(pk__in=affected)])

    def follow_announcements(self) -> None:
        """Comes last, so that it outdates no memory which the caller has loaded."""
        for memory_id, was_due in list(self.announced.items()):
            revisions = following(self.memories[memory_id], was_due=was_due)
            self.revise_all([(old, changes) for old, changes in revisions if old.id not in self.revised])

    def signal(self, signals: Sequence[Signal]) -> None:
        """Signals move the scores and make no version."""
        for signal in signals:
            signal.changeset = self.changeset
        insert_all(signals)
        self.rescore(list(dict.fromkeys(signal.memory for signal in signals)))

    def rescore(self, memories: Sequence[Memory]) -> None:
        tally_stored(memories)
        for memory in memories:
            memory.save(update_fields=SCORE_FIELDS)
        self._touch(memories)

    def _record(self, memories: Sequence[Memory]) -> None:
        changeset_id = self.changeset and self.changeset.id
        about = {"event": self.event, "note": self.note, "changeset_id": changeset_id, **self.actor.stamp()}
        columns: Columns = {
            **columns_of(memories, CONTENT_FIELDS),
            "id": [new_id() for _memory in memories],
            "memory_id": [memory.id for memory in memories],
            "number": [memory.version for memory in memories],
            "created_at": [memory.updated_at for memory in memories],
        }
        insert_columns(Version, columns, **about)
        index_memories(self.actor.workspace, memories)
        self._touch(memories)

    def _touch(self, memories: Sequence[Memory]) -> None:
        self.touched += [memory.id for memory in memories]
        self.memories |= {memory.id: memory for memory in memories}

    def _make_room_for(self, memories: Sequence[Memory]) -> None:
        """Refuses to make a second live copy of anything. A copy that has lapsed or ended steps aside."""
        keys = [memory.repeat_key for memory in memories if memory.status in LIVE_STATUSES]
        if len(set(keys)) < len(keys):
            raise Outdated(_("This would leave two memories that say the same thing."))
        holders = live_with_keys(self.actor.workspace, keys)
        ours = {memory.pk for memory in memories}
        twins = [twin for twin in holders if twin.pk not in ours]
        for twin in twins:
            if not can_step_aside(twin):
                message = _("Memory %(id)s already says this. Merge the two, or delete one.")
                raise InTheWay(message % {"id": twin.id}, memory_id=twin.id)
        if twins:
            clock = Actor(kind=ActorKind.SYSTEM, name="expiry", workspace=self.actor.workspace)
            with writing(clock, Event.MEMORY_EXPIRED) as write:
                write.revise_all([(twin, {"status": Status.EXPIRED}) for twin in twins])


def can_step_aside(memory: Memory) -> bool:
    """As `expired` it still answers for its time. A held one would lose its review, so it must have lapsed."""
    is_over = memory.status != Status.PENDING and memory.has_ended(timezone.now())
    return is_over or memory.current_status == Status.EXPIRED


def _may_change_heirs(before: str, after: str | None) -> bool:
    return before == Status.SUPERSEDED or Status.DELETED in (before, after)


def _survivors_of(memories: Sequence[Memory]) -> set[UUID | None]:
    return {memory.successor_id for memory in memories if memory.status == Status.MERGED}
