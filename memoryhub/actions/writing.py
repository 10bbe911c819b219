"""The one write path. Only erasing and restoring touch a memory's rows directly, and within such a write."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.asking import ask_about
from memoryhub.actions.backlog import require_room_to_hold
from memoryhub.actions.cards import retire_cards
from memoryhub.actions.indexing import index_memories
from memoryhub.actions.inserting import Columns, columns_of, insert_all, insert_columns
from memoryhub.actions.locking import locked
from memoryhub.errors import Outdated
from memoryhub.models import Changeset, Memory, Signal, Version
from memoryhub.models.base import new_id
from memoryhub.models.memories import CONTENT_FIELDS
from memoryhub.queries.paging import batched
from memoryhub.queries.proposals import open_cards_on
from memoryhub.queries.tallies import SCORE_FIELDS, tally, tally_stored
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
        for memories in batched(write.memories.values()):
            ask_about(actor.workspace, memories)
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

    def make_undoable(self, *, batch_id: UUID | None = None) -> Changeset:
        """Gathers the versions and signals that follow."""
        changesets = self.actor.workspace.changesets
        self.changeset = changesets.create(event=self.event, batch_id=batch_id, **self.actor.stamp())
        return self.changeset

    def create(self, memories: Sequence[Memory]) -> None:
        if not memories:
            return
        require_room_to_hold(self.actor, sum(memory.status == Status.PENDING for memory in memories))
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
        for memory, changes in revisions:
            for name, value in changes.items():
                setattr(memory, name, value)
            memory.version += 1
            memory.repeat_key, memory.updated_at = memory.key(), now
        tally_stored(memories)
        self._make_room_for(memories)
        if len(memories) > 1:
            # Uniqueness is checked row by row, and one row may be taking the key that another gives up.
            Memory.objects.filter(pk__in=[memory.pk for memory in memories]).update(status=Status.DISABLED)
        Memory.objects.bulk_create(memories, update_conflicts=True, unique_fields=["id"], update_fields=REVISED_FIELDS)
        self._record(memories)
        retire_cards(self.actor.workspace, open_cards_on(memories))
        # A memory that leaves a merge, or returns to one, takes its evidence along.
        if affected := former_survivors | _survivors_of(memories):
            known = self.memories
            self.rescore([known.get(survivor.id, survivor) for survivor in Memory.objects.filter(pk__in=affected)])

    def signal(self, signals: Sequence[Signal]) -> None:
        """Signals move the scores and make no version."""
        for signal in signals:
            signal.changeset = self.changeset
        Signal.objects.bulk_create(signals)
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
        """Refuses to make a second live copy of anything. A copy that has lapsed steps aside."""
        keys = [memory.repeat_key for memory in memories if memory.status in LIVE_STATUSES]
        if len(set(keys)) < len(keys):
            raise Outdated(_("This would leave two memories that say the same thing."))
        holders = Memory.objects.filter(workspace=self.actor.workspace, repeat_key__in=keys, status__in=LIVE_STATUSES)
        ours = {memory.pk for memory in memories}
        twins = [twin for twin in holders if twin.pk not in ours]
        for twin in twins:
            if twin.current_status != Status.EXPIRED:
                raise Outdated(_("Memory %(id)s already says this. Merge the two, or delete one.") % {"id": twin.id})
        if twins:
            clock = Actor(kind=ActorKind.SYSTEM, name="expiry", workspace=self.actor.workspace)
            with writing(clock, Event.MEMORY_EXPIRED) as write:
                write.revise_all([(twin, {"status": Status.EXPIRED}) for twin in twins])


def _survivors_of(memories: Sequence[Memory]) -> set[UUID | None]:
    return {memory.successor_id for memory in memories if memory.status == Status.MERGED}
