"""Carries out an entry of the ledger in steps, between which other writers have their turn.

Any step may be taken twice. The last one stores the `Erasure`: until then the entry is pending, and is taken up again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

from django.db.models import Count, Q

from memoryhub.core.access import Actor
from memoryhub.core.jobs import enqueue
from memoryhub.core.long_jobs import STRETCH_SECONDS, locked_with_rests
from memoryhub.core.paging import batched
from memoryhub.erasure.blanking import (
    blank,
    clear_imports,
    drop_traces,
    hide_from_recall,
    labelled,
    pseudonymise,
    pseudonymise_memories,
    pseudonymise_proposals,
)
from memoryhub.erasure.inheritance import disinherit
from memoryhub.erasure.ledger import Entry
from memoryhub.erasure.reach import Reach, erasable_memories, with_kin
from memoryhub.memories.writing import writing
from memoryhub.models import AuditEntry, Conversation, Erasure, Memory, Turn
from memoryhub.vocabulary import JobKind

# A step is this many memories, or what takes about as long.
STEP = 100
CONVERSATION_COST = 2
TURNS_PER_MEMORY = 10
LABELS_PER_MEMORY = 10


@dataclass
class Steps:
    actor: Actor
    entry: Entry
    reach: Reach

    def begin(self) -> bool:
        """Call it under the lock. Says whether that was all: an erasure of one step is finished at once."""
        self._audit()
        if len(self._parts) > 1:
            hide_from_recall(self.actor.workspace, self.reach)
            return False
        for part in self._parts:
            self._blank(part)
        self._conclude()
        return True

    def finish(self, *, stretch: float = STRETCH_SECONDS) -> None:
        """Another process may be at the same entry, and get there first."""
        for part in self._parts:
            with locked_with_rests(self.actor.workspace, stretch=stretch):
                if self._is_finished():
                    return
                self._blank(part)
        # The last step takes the last of them.
        if early := list(batched(self._labelled_ids(), STEP * LABELS_PER_MEMORY))[:-1]:
            # A replay knows a label's spellings only from the memories that still have it.
            with locked_with_rests(self.actor.workspace, stretch=stretch):
                pseudonymise_proposals(self._theirs, self._pseudonym)
        for ids in early:
            with locked_with_rests(self.actor.workspace, stretch=stretch):
                pseudonymise_memories(Memory.objects.filter(pk__in=ids), self._pseudonym)
        with locked_with_rests(self.actor.workspace, stretch=stretch):
            if not self._is_finished():
                self._audit()
                self._conclude()

    def _is_finished(self) -> bool:
        return Erasure.objects.filter(pk=self.entry.id).exists()

    @cached_property
    def _parts(self) -> list[Reach]:
        reach = self.reach
        parts = [
            *(Reach(memories=memories) for memories in batched(reach.memories, STEP)),
            *(Reach(conversations=conversations) for conversations in _in_steps(reach)),
            *(Reach(turns=turns) for turns in batched(reach.turns, STEP)),
            *(Reach(signals=signals) for signals in batched(reach.signals, STEP)),
        ]
        is_small = len(reach.rows) <= STEP and sum(bool(part.conversations) for part in parts) <= 1
        return [reach] if is_small else parts

    @cached_property
    def _memory_ids(self) -> set[UUID]:
        return {memory.id for memory in self.reach.memories}

    @property
    def _theirs(self) -> Q:
        return labelled(self.actor.workspace, self.reach.labels, until=self.entry.at)

    @property
    def _pseudonym(self) -> str:
        return f"erased:{self.entry.id.hex}"

    def _labelled_ids(self) -> Iterable[UUID]:
        return Memory.objects.filter(self._theirs).order_by("id").values_list("id", flat=True)

    def _blank(self, part: Reach) -> None:
        workspace = self.actor.workspace
        with writing(self.actor, self.entry.event) as write:
            # Since they were listed, they may have been edited or merged.
            memories = with_kin(erasable_memories(workspace).filter(pk__in=[one.id for one in part.memories]))
            conversations = list(Conversation.objects.filter(pk__in=[one.id for one in part.conversations]))
            disinherit(workspace, memories, along_with=self._memory_ids)
            blank(write, replace(part, memories=memories, conversations=conversations), at=self.entry.at)
            # The whole erasure has one audit entry.
            write.touched.clear()

    def _audit(self) -> None:
        """The audit entry has the erasure's id, so that a restore takes its replay for the same entry."""
        targets, erasure_id = self.entry.targets, self.entry.id
        ids = [str(one) for one in (*targets.memories, *targets.conversations, *targets.turns, erasure_id)]
        fields = {"workspace": self.actor.workspace, "event": self.entry.event, "ids": ids, **self.actor.stamp()}
        AuditEntry.objects.get_or_create(pk=erasure_id, defaults=fields)

    def _conclude(self) -> None:
        workspace, entry, reach = self.actor.workspace, self.entry, self.reach
        ids = {*entry.targets.memories, *self._memory_ids, *(one.id for one in reach.conversations)}
        clear_imports(workspace, ids | {turn.conversation_id for turn in reach.turns}, of_a_user=bool(reach.labels))
        if reach.labels:
            pseudonymise(self._theirs, self._pseudonym)
        drop_traces(workspace, sparing=entry)
        entry.as_erasure().save(force_insert=True)
        enqueue(JobKind.REWRITE)


def _in_steps(reach: Reach) -> Iterator[list[Conversation]]:
    step: list[Conversation] = []
    cost = 0
    for conversations in batched(reach.conversations):
        turns = Turn.objects.filter(conversation__in=conversations).order_by().values_list("conversation")
        lengths = dict(turns.annotate(Count("position")))
        for conversation in conversations:
            step.append(conversation)
            cost += CONVERSATION_COST + lengths.get(conversation.id, 0) // TURNS_PER_MEMORY
            if cost >= STEP:
                yield step
                step, cost = [], 0
    if step:
        yield step
