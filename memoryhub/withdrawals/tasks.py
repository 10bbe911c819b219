"""Carries out a confirmed plan, or takes it back. Its tasks hold only ids, so that erasure need not chase them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum, auto
from itertools import pairwise
from typing import Any, NotRequired, TypedDict
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memoryhub.core.paging import batched
from memoryhub.memories.conversations import put_in_trash, take_out_of_trash
from memoryhub.memories.writing import Write
from memoryhub.models import Conversation, Memory, ProposalItem, Signal, Version, WithdrawnClaim
from memoryhub.proposals import close_proposals, current_versions, retire_groundless, retire_proposals, waiting_on
from memoryhub.vocabulary import COUNTER_SIGNALS, ProposalKind, ProposalStatus, Status
from memoryhub.withdrawals.plans import DISABLING, OUT_ALREADY, Effect, Step, WithdrawalPlan, clashing

# Other writers wait for one chunk of so many tasks. A conversation counts as several, for its turns.
CHUNK = 250
CONVERSATION = 12


class Verb(StrEnum):
    CLOSE = auto()
    DISABLE = auto()
    REVERT = auto()
    SILENCE = auto()
    TRASH = auto()
    UNTRASH = auto()


class Task(TypedDict):
    verb: str
    id: str
    version: NotRequired[int]
    """The memory's, as it was previewed."""
    origins: NotRequired[dict[str, int]]
    """For each field, the version to take it from."""
    has_its_words: NotRequired[bool]
    changeset: NotRequired[str | None]
    """What a signal or a deletion belonged to."""


class TaskChunk:
    def __init__(self, write: Write, withdrawal_id: UUID, tasks: Sequence[Task]) -> None:
        self._write, self._workspace, self._withdrawal_id = write, write.actor.workspace, withdrawal_id
        self._tasks: defaultdict[str, dict[UUID, Task]] = defaultdict(dict)
        for task in tasks:
            self._tasks[task["verb"]][UUID(task["id"])] = task
        self._on_memories = self._tasks[Verb.DISABLE] | self._tasks[Verb.REVERT]
        self._memories = Memory.objects.filter(erased_at=None).in_bulk(self._on_memories)
        write.touched.append(withdrawal_id)

    def carry_out(self) -> int:
        """Returns how many memories were passed over."""
        write, changeset = self._write, self._write.make_undoable(batch_id=self._withdrawal_id)
        proposals = list(self._workspace.proposals.open().filter(pk__in=self._tasks[Verb.CLOSE]))
        close_proposals(proposals, ProposalStatus.STALE)
        write.touched += [proposal.id for proposal in proposals]
        revisions = self._without_clashes(self._revisions())
        WithdrawnClaim.objects.bulk_create(
            WithdrawnClaim(
                memory=memory, changeset=changeset, claim=memory.claim(), user_key=WithdrawnClaim.key_of(memory.user_id)
            )
            for memory in revisions
            if self._on_memories[memory.id]["has_its_words"]
        )
        write.revise_all(list(revisions.items()))
        put_in_trash(write, self._conversations(Verb.TRASH, deleted_at=None))
        take_out_of_trash(write, self._conversations(Verb.UNTRASH, deleted_at__isnull=False))
        if signals := self._tasks[Verb.SILENCE]:
            # A signal stops counting when its changeset is undone, and scores, exports and restores all know that.
            about = {"event": write.event, "undone_at": timezone.now(), **write.actor.stamp()}
            silent = self._workspace.changesets.create(batch_id=self._withdrawal_id, **about)
            Signal.objects.filter(pk__in=signals).update(changeset=silent)
            self._rescore()
        return len(self._on_memories) - len(revisions)

    def take_back(self) -> int:
        """Returns how many memories and conversations were passed over."""
        write = self._write
        made = list(Version.objects.filter(memory__in=self._on_memories, changeset__batch_id=self._withdrawal_id))
        history = self._history()
        earlier = {later: history[key] for key, later in pairwise(sorted(history))}
        wanted = {
            memory: earlier[memory.id, version.number].content()
            for version in made
            if (memory := self._memories.get(version.memory_id)) and memory.content() == version.content()
        }
        revisions = self._without_clashes(self._without_orphans(wanted))
        write.revise_all(list(revisions.items()))
        trashed = self._conversations(Verb.TRASH, deleted_in__batch_id=self._withdrawal_id)
        take_out_of_trash(write, trashed)
        emptied = Conversation.objects.filter(pk__in=self._tasks[Verb.TRASH], turns=None).count()
        put_in_trash(write, untrashed := self._conversations(Verb.UNTRASH, deleted_at=None))
        for conversation in untrashed:
            conversation.deleted_in_id = self._tasks[Verb.UNTRASH][conversation.id]["changeset"]
        Conversation.objects.bulk_update(untrashed, ["deleted_in"])
        self._give_signals_back()
        self._reopen_cards()
        return len(made) - len(revisions) + emptied

    def _revisions(self) -> dict[Memory, dict[str, Any]]:
        history = self._history() if any(task["origins"] for task in self._on_memories.values()) else {}
        revisions = {}
        for memory in self._memories.values():
            task = self._on_memories[memory.id]
            earlier = {name: getattr(history[memory.id, number], name) for name, number in task["origins"].items()}
            if task["verb"] == Verb.REVERT and memory.version == task["version"]:
                revisions[memory] = earlier
            # An edit must not let a memory slip away from being disabled.
            elif task["verb"] == Verb.DISABLE and memory.status != Status.DELETED:
                revisions[memory] = earlier | DISABLING
        return revisions

    def _history(self) -> dict[tuple[UUID, int], Version]:
        return {(one.memory_id, one.number): one for one in Version.objects.filter(memory__in=self._memories)}

    def _without_orphans(self, revisions: dict[Memory, dict[str, Any]]) -> dict[Memory, dict[str, Any]]:
        """No memory gives way again to one that has been erased, or that the undo will leave out of use."""
        successors = Memory.objects.filter(pk__in=[content["successor_id"] for content in revisions.values()])
        withdrawn = Version.objects.filter(memory__in=successors, changeset__batch_id=self._withdrawal_id)
        as_withdrawn = {version.memory_id: version.content() for version in withdrawn}
        lost = {
            one.id
            for one in successors
            if one.erased_at or (one.status in OUT_ALREADY and one.content() != as_withdrawn.get(one.id, one.content()))
        }
        return {memory: content for memory, content in revisions.items() if content["successor_id"] not in lost}

    def _without_clashes(self, revisions: dict[Memory, dict[str, Any]]) -> dict[Memory, dict[str, Any]]:
        while blocked := clashing(self._workspace, revisions):
            revisions = {memory: changes for memory, changes in revisions.items() if memory not in blocked}
        return revisions

    def _conversations(self, verb: Verb, **state: Any) -> list[Conversation]:
        return list(Conversation.objects.filter(pk__in=self._tasks[verb], turns__position=0, **state))

    def _give_signals_back(self) -> None:
        by_changeset = defaultdict(list)
        for signal_id, task in self._tasks[Verb.SILENCE].items():
            by_changeset[task["changeset"]].append(signal_id)
        silenced = Signal.objects.filter(changeset__batch_id=self._withdrawal_id)
        for changeset_id, signal_ids in by_changeset.items():
            silenced.filter(pk__in=signal_ids).update(changeset=changeset_id)
        self._rescore()

    def _rescore(self) -> None:
        signals = Signal.objects.filter(pk__in=self._tasks[Verb.SILENCE])
        stored = Memory.objects.filter(pk__in=signals.values("memory_id"), erased_at=None)
        memories = [self._write.memories.get(memory.id, memory) for memory in stored]
        self._write.rescore(memories)
        # The write asks again about a lesson that others still doubt.
        doubted = stored.filter(pk__in=signals.filter(kind__in=COUNTER_SIGNALS).values("memory_id"))
        retire_proposals(self._workspace, waiting_on(doubted).filter(kind=ProposalKind.CHALLENGE))
        retire_groundless(self._workspace, waiting_on(memories))

    def _reopen_cards(self) -> None:
        """Those whose memory is again as they saw it."""
        closed = ProposalItem.objects.filter(
            proposal__in=self._tasks[Verb.CLOSE], proposal__status=ProposalStatus.STALE
        )
        items = [
            item
            for item in closed.select_related("memory", "version")
            if not item.memory.erased_at and item.memory.content() == item.version.content()
        ]
        versions = current_versions(item.memory for item in items)
        for item in items:
            item.version_id = versions[item.memory_id]
        ProposalItem.objects.bulk_update(items, ["version"])
        proposals = self._workspace.proposals.filter(pk__in=[item.proposal_id for item in items])
        proposals.update(status=ProposalStatus.OPEN, closed_at=None)


def tasks_of(plan: WithdrawalPlan) -> list[Task]:
    # Those that give up their words go before those that may need them.
    steps = sorted(plan.changing, key=lambda step: list(Effect).index(step.effect))
    return [
        *(Task(verb=Verb.CLOSE, id=str(one)) for one in plan.proposal_ids),
        *map(_task_for, steps),
        *(Task(verb=Verb.TRASH, id=str(one)) for one in plan.conversation_ids),
        *_with_changesets(
            Verb.UNTRASH, Conversation.objects.values_list("id", "deleted_in"), plan.restored_conversation_ids
        ),
        *_with_changesets(Verb.SILENCE, Signal.objects.values_list("id", "changeset"), plan.signal_ids),
    ]


def first_chunk(tasks: Iterable[Task]) -> list[Task]:
    chunk, size = [], 0
    for task in tasks:
        chunk.append(task)
        size += CONVERSATION if task["verb"] in (Verb.TRASH, Verb.UNTRASH) else 1
        if size >= CHUNK:
            break
    return chunk


def _task_for(step: Step) -> Task:
    return Task(
        verb=Verb.DISABLE if step.effect == Effect.DISABLE else Verb.REVERT,
        id=str(step.memory.id),
        version=step.memory.version,
        origins={name: version.number for name, version in step.trace.origins.items()},
        has_its_words=step.trace.has_its_words,
    )


def _with_changesets(verb: Verb, rows: QuerySet[Any, tuple[UUID, UUID | None]], ids: Iterable[UUID]) -> Iterator[Task]:
    for batch in batched(ids):
        for row_id, changeset_id in rows.filter(pk__in=batch):
            yield Task(verb=verb, id=str(row_id), changeset=str(changeset_id) if changeset_id else None)
