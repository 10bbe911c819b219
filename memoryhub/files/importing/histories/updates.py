"""Memories from our own export that the workspace has. One takes on a newer snapshot unless it has changed here."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile
from typing import Any
from uuid import UUID

from pydantic_core import to_jsonable_python

from memoryhub.files.importing.histories.existing import Existing, verdict_on
from memoryhub.files.importing.histories.memories import RECALLABLE, Twins, as_memory, note_stored
from memoryhub.files.importing.verdicts import CHANGED_HERE, GONE_HERE, KNOWN, Verdict
from memoryhub.memories.admission import Hold, ask_once
from memoryhub.memories.tallies import tally
from memoryhub.memories.writing import REVISED_FIELDS, Write
from memoryhub.models import Changeset, Memory, Proposal, Signal, Version
from memoryhub.models.memories import AUTHOR_FIELDS
from memoryhub.proposals import outdate_proposals
from memoryhub.schemas import MemoryChanges
from memoryhub.schemas.histories import MemoryLine
from memoryhub.screening.suspicion import is_suspect
from memoryhub.vocabulary import Event, ProposalStatus, Status

LINKS = ("conversation_id", "successor_id")


class Way(Enum):
    CATCH_UP = auto()
    """The file's history continues the memory's, whose further versions are added as they are."""
    REVISE = auto()
    """The histories differ by a review or an undo. The file's content becomes one new version."""
    ASK = auto()
    SIGNAL = auto()


@dataclass(frozen=True)
class Update:
    way: Way
    memory: Memory
    line: MemoryLine


class KnownMemories:
    def __init__(self, existing: Existing, twins: Twins) -> None:
        self._existing, self._twins, self._reviews = existing, twins, existing.workspace.policy.review_everything
        self._planned: dict[UUID, Update] = {}
        ids = list(existing.memories)
        self._steps: defaultdict[UUID, list[tuple[Any, ...]]] = defaultdict(list)
        versions = Version.objects.filter(memory__in=ids).order_by("number")
        for memory_id, *step in versions.values_list("memory_id", "created_at", "event"):
            self._steps[memory_id].append(tuple(step))
        withdrawn = {"changeset__batch_id__isnull": False, "changeset__event": Event.MEMORY_IMPORTED}
        signals = Signal.objects.filter(memory__in=ids).exclude(**withdrawn, changeset__undone_at__isnull=False)
        self._signals = Counter(map(_mark_of, signals))

    def decide(self, place: str, line: MemoryLine, wanted: Memory) -> Verdict:
        memory = self._existing.memories[wanted.id]
        if memory.status == Status.DELETED and wanted.status != Status.DELETED:
            return Verdict.skipping(place, GONE_HERE)
        if (
            memory._state.adding
            or memory.id in self._planned
            or memory in self._twins.lapsed
            or memory.status == Status.DELETED
        ):
            return Verdict.skipping(place, KNOWN)
        way = self._way(memory, line, wanted)
        if way is None:
            return Verdict.skipping(place, CHANGED_HERE)
        if way == Way.SIGNAL and (self._reviews or not self.missing_signals(line, memory)):
            return Verdict.skipping(place, KNOWN)
        if way == Way.ASK and _was_asked(memory, wanted):
            return Verdict.skipping(place, KNOWN)
        if way in (Way.CATCH_UP, Way.REVISE) and not self._twins.make_room_for(wanted):
            return Verdict.skipping(place, KNOWN)
        self._planned[memory.id] = Update(way, memory, line)
        revised = self._existing.workspace.version_after(memory.version)
        after = {Way.CATCH_UP: line.version, Way.REVISE: revised}.get(way, memory.version)
        wanted.status = self._status_after(memory, wanted)
        return verdict_on(place, wanted, before=memory.version, after=after, text=wanted.text, held=way == Way.ASK)

    def _way(self, memory: Memory, line: MemoryLine, wanted: Memory) -> Way | None:
        ours, theirs = self._steps[memory.id], [(version.created_at, version.event) for version in line.versions]
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))
        if memory.user_id != wanted.user_id:
            return Way.SIGNAL if ours == theirs else None
        # Numbers that may have been read before a restore here cannot be given to another installation's versions.
        goes_on = shared == len(ours) < len(theirs)
        is_fresh = goes_on and line.versions[shared].version >= self._existing.workspace.version_after(memory.version)
        if is_fresh and not self._needs_review(wanted):
            return Way.CATCH_UP
        if ours == theirs or _is_in_state(memory, wanted.content()):
            return Way.SIGNAL
        is_newer = shared < len(theirs) and (shared == len(ours) or line.updated_at > memory.updated_at)
        states = (self._existing.content(version, memory.id) for version in line.versions)
        if (is_newer or ours[-1][1] == Event.IMPORT_UNDONE) and any(_is_in_state(memory, one) for one in states):
            return Way.ASK if self._needs_review(wanted) and memory.status != Status.PENDING else Way.REVISE
        return None

    def _needs_review(self, wanted: Memory) -> bool:
        return self._reviews or (wanted.status in RECALLABLE and is_suspect(wanted.content()))

    def _status_after(self, memory: Memory, wanted: Memory) -> str:
        stays_held = self._needs_review(wanted) and memory.status == Status.PENDING and wanted.status in RECALLABLE
        return Status.PENDING if stays_held else wanted.status

    def missing_signals(self, line: MemoryLine, memory: Memory) -> list[Signal]:
        seen: Counter[tuple[Any, ...]] = Counter()
        missing = []
        for signal in self._existing.signals(line, memory):
            seen[mark := _mark_of(signal)] += 1
            if seen[mark] > self._signals[mark]:
                missing.append(signal)
        return missing

    def store_versions(self, write: Write) -> None:
        for update in self._planned.values():
            memory, wanted = update.memory, as_memory(self._existing, update.line)
            if update.way == Way.CATCH_UP:
                self._catch_up(write, memory, update.line, wanted)
            elif update.way == Way.REVISE:
                write.revise(memory, **wanted.content() | {"status": self._status_after(memory, wanted)})
            elif update.way == Way.ASK:
                ask_once(write.actor, memory, *_request(memory, wanted))
                write.touched.append(memory.id)

    def store_signals(self, write: Write, import_id: UUID) -> None:
        """Each memory's are in a changeset of the import's, so that its undo can silence them."""
        if self._reviews:
            return
        for update in self._planned.values():
            if signals := self.missing_signals(update.line, update.memory):
                about = {"event": Event.MEMORY_IMPORTED, "batch_id": import_id, **write.actor.stamp()}
                changeset = Changeset.objects.create(workspace=self._existing.workspace, **about)
                undone = {signal.created_at for signal in update.line.signals if signal.undone_at}
                for signal in signals:
                    signal.changeset_id = signal.changeset_id if signal.created_at in undone else changeset.id
                self._existing.store_steps([], signals)
        changed = [update.memory for update in self._planned.values()]
        survivors = Memory.objects.filter(pk__in=Signal.objects.filter(via__in=changed).values("memory_id"))
        write.rescore([*changed, *(write.memories.get(one.id, one) for one in survivors)])

    def _catch_up(self, write: Write, memory: Memory, line: MemoryLine, wanted: Memory) -> None:
        versions = [self._existing.version(version, memory) for version in line.versions[len(self._steps[memory.id]) :]]
        tally(wanted)
        for name in REVISED_FIELDS:
            setattr(memory, name, getattr(wanted, name))
        memory.save(update_fields=REVISED_FIELDS)
        self._existing.store_steps(versions, [])
        outdate_proposals(self._existing.workspace, memories=[memory])
        note_stored(write, [memory])


def _mark_of(signal: Signal) -> tuple[Any, ...]:
    """Leaves out the words, so that a signal which an erasure has blanked is still known."""
    return signal.memory_id, signal.created_at, signal.at, signal.kind, signal.actor_name, signal.via_id


def _is_in_state(memory: Memory, content: dict[str, Any]) -> bool:
    """Whatever links could be made, and whether or not it has been held here."""
    is_held = memory.status == Status.PENDING and content["status"] in RECALLABLE
    ignored: Sequence[str] = (*LINKS, *AUTHOR_FIELDS, *(["status"] if is_held else []))
    return all(getattr(memory, name) == value for name, value in content.items() if name not in ignored)


def _request(memory: Memory, wanted: Memory) -> tuple[Hold, dict[str, Any]]:
    if wanted.status == Status.DELETED:
        return Hold.DELETE, {}
    changes = {name: value for name, value in wanted.content().items() if value != getattr(memory, name)}
    return Hold.EDIT, {name: value or None for name, value in changes.items() if name in MemoryChanges.model_fields}


def _was_asked(memory: Memory, wanted: Memory) -> bool:
    hold, changes = _request(memory, wanted)
    asked = Proposal.objects.filter(rule=hold, items__memory=memory, items__version__number=memory.version)
    details = asked.exclude(status=ProposalStatus.STALE).values_list("details", flat=True)
    return any(one.get("changes") == to_jsonable_python(changes) for one in details)
