"""Decides what becomes of each memory in a file. It only reads, so a preview and an import decide alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from memoryhub.actions.importing import remarks
from memoryhub.actions.importing.entries import MemoryEntry
from memoryhub.actions.importing.imprints import Erased, digest_of_content, imprints_by_key, taken_back
from memoryhub.actions.importing.verdicts import Verdict
from memoryhub.formats.importing.records import Remark
from memoryhub.models import Imprint, Memory, Workspace
from memoryhub.queries.imports import Outcome, Sample
from memoryhub.vocabulary import LIVE_STATUSES, Source, Status

SAMPLE_CHARACTERS = 500
# A file that is silent about these leaves them as they are.
UPDATED_IF_GIVEN = ("observed_at", "source")
UPDATED = (
    "text", "kind", "tier", "run_id", "source_ref", "basis", "applies_when", "tags", "metadata", "lesson", "question"
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class MemoryVerdict(Verdict):
    memory: Memory
    changes: dict[str, Any] = field(default_factory=dict)
    matters: bool = False


@dataclass
class Foreseen:
    """What has been decided, but is not in the database."""

    live: dict[str, bool] = field(default_factory=dict)
    """For each key of words that was given to a memory, whether that memory is live."""
    revised: set[UUID] = field(default_factory=set)


class MemoryJudge:
    def __init__(
        self, workspace: Workspace, entries: Sequence[MemoryEntry], erased: Erased, foreseen: Foreseen
    ) -> None:
        self._erased, self._foreseen, self._hold_all = erased, foreseen, workspace.policy.review_everything
        words = {entry.memory.repeat_key for entry in entries}
        imprints = imprints_by_key(workspace, words | {entry.key for entry in entries})
        self._memories = Memory.objects.in_bulk({one.item_id for found in imprints.values() for one in found})
        twins = [twin for twin in Memory.objects.filter(repeat_key__in=words) if twin.workspace_id == workspace.pk]
        gone = taken_back([*twins, *self._memories.values()])
        standing = self._memories.keys() - gone
        self._imprints = {key: [one for one in found if one.item_id in standing] for key, found in imprints.items()}
        self._twins = defaultdict(list)
        for twin in twins:
            if twin.id not in gone:
                self._twins[twin.repeat_key].append(twin)

    def decide(self, entry: MemoryEntry) -> Verdict:
        memory = entry.memory
        if self._erased.covers([memory.repeat_key], user_id=memory.user_id, dated=entry.draft.observed_at):
            return _skip(entry, remarks.ERASED_HERE)
        imprints = self._imprints.get(entry.key, [])
        if written := [imprint for imprint in imprints if imprint.after]:
            return self._decide_again(entry, written)
        for imprint in imprints:
            if imprint.fingerprint == entry.fingerprint or not entry.record.key:
                return _skip(entry, _fate_of(self._memories[imprint.item_id], entry))
        return self._decide_new(entry)

    def _decide_new(self, entry: MemoryEntry) -> Verdict:
        memory = entry.memory
        if memory.status == Status.DELETED:
            return _skip(entry, remarks.DELETED_THERE)
        if twin := self._twin_in_the_way(entry):
            reason = _fate_of(twin, entry)
            # Its imprint ties the record to that memory, whatever becomes of the words.
            older = reason in remarks.SIGNS_OF_AGE
            return _about(entry, twin, Outcome.SKIPPED, reason=reason, older=older)
        is_live = memory.status in LIVE_STATUSES
        taken = self._foreseen.live.get(memory.repeat_key)
        if taken or (taken is not None and not is_live and not entry.record.key):
            return _skip(entry, remarks.KNOWN)
        self._foreseen.live[memory.repeat_key] = is_live
        held = memory.status == Status.PENDING
        sample = _sample(entry, Outcome.CREATED)
        return _about(entry, memory, Outcome.CREATED, sample=sample, held=held, after=1, matters=entry.record.matters)

    def _twin_in_the_way(self, entry: MemoryEntry) -> Memory | None:
        words = entry.memory.repeat_key
        former = (self._memories[imprint.item_id] for imprint in self._imprints.get(words, ()))
        twins = [twin for twin in (*self._twins[words], *former) if twin.id not in self._foreseen.revised]
        if live := _first_live(twin for twin in twins if twin.repeat_key == words):
            return live
        # What arrived as part of the past does not speak against another record: people do move back.
        may_return = entry.record.key or entry.memory.status in LIVE_STATUSES
        return next((twin for twin in twins if not (may_return and _is_bygone(twin))), None)

    def _decide_again(self, entry: MemoryEntry, imprints: Sequence[Imprint]) -> Verdict:
        latest = imprints[-1]
        memory = self._memories[latest.item_id]
        if memory.status == Status.DELETED:
            is_news = entry.memory.status != Status.DELETED
            return _skip(entry, remarks.DELETED_HERE if is_news else remarks.KNOWN)
        if entry.fingerprint == latest.fingerprint:
            return _skip(entry, remarks.KNOWN)
        if _is_older(entry, memory, imprints):
            return _skip(entry, remarks.OLDER)
        if not (changes := _changes(entry, memory)):
            return _skip(entry, remarks.KNOWN)
        if memory.backing == Source.CONFIRMED or memory.protected or not _is_as_imported(memory, latest):
            return _skip(entry, remarks.CHANGED_HERE)
        return self._decide_update(entry, memory, changes)

    def _decide_update(self, entry: MemoryEntry, memory: Memory, changes: dict[str, Any]) -> Verdict:
        words, is_live = entry.memory.repeat_key, changes.get("status", memory.status) in LIVE_STATUSES
        others = (twin for twin in self._twins[words] if twin != memory and twin.id not in self._foreseen.revised)
        if is_live and (self._foreseen.live.get(words) or _first_live(others)):
            return _skip(entry, remarks.KNOWN)
        waits = self._hold_all and memory.status != Status.PENDING
        if waits and changes.get("status") == Status.PENDING:
            # Approving the card admits it.
            changes["status"] = Status.ACTIVE
        if not waits:
            self._foreseen.revised.add(memory.id)
            self._foreseen.live[words] = is_live
        return _about(
            entry,
            memory,
            Outcome.UPDATED,
            sample=_sample(entry, Outcome.UPDATED),
            held=waits or changes.get("status", memory.status) == Status.PENDING,
            changes=changes,
            before=memory.version,
            after=memory.version if waits else memory.version + 1,
        )


def _first_live(memories: Iterable[Memory]) -> Memory | None:
    return next((memory for memory in memories if memory.current_status in LIVE_STATUSES), None)


def _is_bygone(memory: Memory) -> bool:
    """It lapsed, or was superseded from the start. Nobody here set it aside."""
    return memory.current_status == Status.EXPIRED or (memory.version == 1 and memory.status not in LIVE_STATUSES)


def _fate_of(memory: Memory, entry: MemoryEntry) -> Remark:
    if memory.status == Status.DELETED:
        return remarks.DELETED_HERE
    return remarks.KNOWN if memory.repeat_key == entry.memory.repeat_key else remarks.CHANGED_HERE


def _is_as_imported(memory: Memory, imprint: Imprint) -> bool:
    return memory.version == imprint.after or digest_of_content(memory.content()) == imprint.content


def _is_older(entry: MemoryEntry, memory: Memory, imprints: Sequence[Imprint]) -> bool:
    last_change = imprints[-1].changed_at
    if entry.changed_at and last_change and entry.changed_at != last_change:
        return entry.changed_at < last_change
    # Without dates to go by, what was seen before is the past, and so is what would undo a supersession.
    revives = entry.memory.status in LIVE_STATUSES and memory.status not in (*LIVE_STATUSES, Status.EXPIRED)
    return revives or any(imprint.fingerprint == entry.fingerprint for imprint in imprints)


def _changes(entry: MemoryEntry, memory: Memory) -> dict[str, Any]:
    names = ["expires_at"] if entry.record.key or entry.draft.expires_at else []
    if entry.record.key:
        names += [*UPDATED, *(name for name in UPDATED_IF_GIVEN if getattr(entry.draft, name))]
    if not (entry.memory.status in LIVE_STATUSES and memory.status in LIVE_STATUSES):
        names.append("status")
    values = {name: getattr(entry.memory, name) for name in names}
    return {name: value for name, value in values.items() if value != getattr(memory, name)}


def _skip(entry: MemoryEntry, reason: Remark) -> Verdict:
    return Verdict.skipping(entry.record.place, reason)


def _about(entry: MemoryEntry, memory: Memory, outcome: Outcome, **details: Any) -> MemoryVerdict:
    known_by = {"key": entry.key, "fingerprint": entry.fingerprint, "changed_at": entry.changed_at}
    details |= known_by
    return MemoryVerdict(place=entry.record.place, outcome=outcome, memory=memory, item_id=memory.id, **details)


def _sample(entry: MemoryEntry, outcome: Outcome) -> Sample:
    memory = entry.memory
    about = {name: getattr(memory, name) for name in ("tier", "kind", "status", "user_id", "agent_id")}
    text, observed_at = memory.text[:SAMPLE_CHARACTERS], entry.draft.observed_at
    return Sample(place=entry.record.place, outcome=outcome, text=text, observed_at=observed_at, **about)
