"""Decides what becomes of each memory in a file. It only reads, so a preview and an import decide alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from memoryhub.erasure.trash import undone_memories
from memoryhub.files.formats.records import Remark
from memoryhub.files.importing.entries import MemoryEntry
from memoryhub.files.importing.known import Erased, digest_of_content, imprints_by_key
from memoryhub.files.importing.reports import Outcome, Sample
from memoryhub.files.importing.verdicts import (
    CHANGED_HERE,
    DELETED_HERE,
    DELETED_THERE,
    ERASED_HERE,
    KNOWN,
    OLDER,
    REPEATED,
    SAMPLE_CHARACTERS,
    Decided,
    Verdict,
)
from memoryhub.models import Imprint, Memory, Workspace
from memoryhub.screening.suspicion import is_suspect
from memoryhub.vocabulary import LIVE_STATUSES, Source, Status

# A file that is silent about these leaves them as they are.
UPDATED_IF_GIVEN = ("observed_at", "valid_from", "valid_until", "source")
UPDATED = (
    "text", "kind", "tier", "run_id", "source_ref", "basis", "applies_when", "tags", "metadata", "lesson", "question"
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class MemoryVerdict(Verdict):
    memory: Memory
    changes: dict[str, Any] = field(default_factory=dict)
    matters: bool = False


class MemoryDecider:
    def __init__(self, workspace: Workspace, entries: Sequence[MemoryEntry], erased: Erased, decided: Decided) -> None:
        self._erased, self._decided, self._hold_all = erased, decided, workspace.policy.review_everything
        self._workspace = workspace
        words = {entry.memory.repeat_key for entry in entries}
        imprints = imprints_by_key(workspace, words | {entry.key for entry in entries})
        # Filtering on the workspace in Python keeps the database on the key's index.
        alike = Memory.objects.filter(repeat_key__in=words).values_list("id", "workspace_id")
        twin_ids = sorted(one for one, slug in alike if slug == workspace.pk)
        self._memories = Memory.objects.in_bulk(
            {*twin_ids, *(one.item_id for found in imprints.values() for one in found)}
        )
        twins = [self._memories[one] for one in twin_ids if one in self._memories]
        gone = undone_memories(one.id for one in self._memories.values() if one.status == Status.DELETED)
        standing = self._memories.keys() - gone
        self._imprints = {key: [one for one in found if one.item_id in standing] for key, found in imprints.items()}
        self._twins = defaultdict(list)
        for twin in twins:
            if twin.id not in gone:
                self._twins[twin.repeat_key].append(twin)

    def decide(self, entry: MemoryEntry) -> Verdict:
        memory = entry.memory
        if self._erased.covers_record([memory.repeat_key], user_id=memory.user_id, dated=entry.draft.observed_at):
            return _skip(entry, ERASED_HERE)
        if entry.key in self._decided.keys:
            return _skip(entry, REPEATED)
        self._decided.keys.add(entry.key)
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
            return _skip(entry, DELETED_THERE)
        if entry.record.about_others and not self._decided.adds_something:
            return _skip(entry, KNOWN)
        if twin := self._twin_in_the_way(entry):
            return _skip_for(entry, twin.id, _fate_of(twin, entry))
        is_live = memory.status in LIVE_STATUSES
        if is_live and self._decided.former_words.outdate(memory, entry.changed_at):
            return _skip(entry, CHANGED_HERE)
        holder = self._decided.holders.get(memory.repeat_key)
        if holder and not _is_a_past_period(entry) and (holder.is_live or not (is_live or entry.record.key)):
            return _skip_for(entry, holder.memory_id, REPEATED)
        self._decided.give(memory.repeat_key, memory.id, is_live=is_live)
        held = memory.status == Status.PENDING
        sample = _sample(entry, Outcome.CREATED)
        return _about(entry, memory, Outcome.CREATED, sample=sample, held=held, after=1, matters=entry.record.matters)

    def _twin_in_the_way(self, entry: MemoryEntry) -> Memory | None:
        words = entry.memory.repeat_key
        former = (self._memories[imprint.item_id] for imprint in self._imprints.get(words, ()))
        twins = [twin for twin in (*self._twins[words], *former) if twin.id not in self._decided.written]
        if _is_a_past_period(entry):
            twins = [twin for twin in twins if twin.current_status not in LIVE_STATUSES]
        if live := _first_live(twin for twin in twins if twin.repeat_key == words):
            return live
        if itself := next((twin for twin in twins if entry.record.key == f"memoryhub:{twin.id}"), None):
            return itself
        # What arrived as part of the past does not speak against another record: people do move back.
        may_return = entry.record.key or entry.memory.status in LIVE_STATUSES
        return next((twin for twin in twins if not (may_return and _is_bygone(twin))), None)

    def _decide_again(self, entry: MemoryEntry, imprints: Sequence[Imprint]) -> Verdict:
        latest = imprints[-1]
        memory = self._memories[latest.item_id]
        if memory.status == Status.DELETED:
            is_news = entry.memory.status != Status.DELETED
            return _skip(entry, DELETED_HERE if is_news else KNOWN)
        if entry.fingerprint == latest.fingerprint:
            return _skip(entry, KNOWN)
        if is_older(entry, memory, imprints):
            return _skip(entry, OLDER)
        if not (changes := changes_for(entry, memory)):
            return _skip(entry, KNOWN)
        if memory.backing == Source.CONFIRMED or memory.protected or not is_as_imported(memory, latest):
            return _skip(entry, CHANGED_HERE)
        return self._decide_update(entry, memory, changes)

    def _decide_update(self, entry: MemoryEntry, memory: Memory, changes: dict[str, Any]) -> Verdict:
        words, is_live = entry.memory.repeat_key, changes.get("status", memory.status) in LIVE_STATUSES
        others = (twin for twin in self._twins[words] if twin != memory and twin.id not in self._decided.written)
        holder = self._decided.holders.get(words)
        if is_live and ((holder and holder.is_live) or _first_live(others)):
            return _skip(entry, KNOWN)
        needs_review = self._hold_all or (is_live and is_suspect(memory.content() | changes))
        waits = needs_review and memory.status != Status.PENDING
        if waits and changes.get("status") == Status.PENDING:
            # Approving the proposal admits it.
            changes["status"] = Status.ACTIVE
        if not waits:
            self._decided.give(words, memory.id, is_live=is_live)
        return _about(
            entry,
            memory,
            Outcome.UPDATED,
            sample=_sample(entry, Outcome.UPDATED),
            held=waits or changes.get("status", memory.status) == Status.PENDING,
            changes=changes,
            before=memory.version,
            after=memory.version if waits else self._workspace.version_after(memory.version),
        )


def _first_live(memories: Iterable[Memory]) -> Memory | None:
    return next((memory for memory in memories if memory.current_status in LIVE_STATUSES), None)


def _is_a_past_period(entry: MemoryEntry) -> bool:
    """It answers for its own time, even if its words hold again today."""
    has_period = entry.draft.valid_from and entry.draft.valid_until
    return bool(entry.record.key and has_period) and entry.memory.status not in LIVE_STATUSES


def _is_bygone(memory: Memory) -> bool:
    """It lapsed, or was superseded from the start. Nobody here set it aside."""
    return memory.current_status == Status.EXPIRED or (memory.version == 1 and memory.status not in LIVE_STATUSES)


def _fate_of(memory: Memory, entry: MemoryEntry) -> Remark:
    if memory.status == Status.DELETED:
        return DELETED_HERE
    return KNOWN if memory.repeat_key == entry.memory.repeat_key else CHANGED_HERE


def _skip(entry: MemoryEntry, reason: Remark) -> Verdict:
    return Verdict.skipping(entry.record.place, reason)


def _skip_for(entry: MemoryEntry, twin_id: UUID, reason: Remark) -> Verdict:
    """Its imprint ties the record to that memory, whatever becomes of the words."""
    return replace(_skip(entry, reason), item_id=twin_id, key=entry.key, fingerprint=entry.fingerprint)


def _about(entry: MemoryEntry, memory: Memory, outcome: Outcome, **details: Any) -> MemoryVerdict:
    known_by = {"key": entry.key, "fingerprint": entry.fingerprint, "changed_at": entry.changed_at}
    details |= known_by
    return MemoryVerdict(place=entry.record.place, outcome=outcome, memory=memory, item_id=memory.id, **details)


def _sample(entry: MemoryEntry, outcome: Outcome) -> Sample:
    memory = entry.memory
    about = {name: getattr(memory, name) for name in ("tier", "kind", "status", "user_id", "agent_id")}
    text, observed_at = memory.text[:SAMPLE_CHARACTERS], entry.draft.observed_at
    return Sample(place=entry.record.place, outcome=outcome, text=text, observed_at=observed_at, **about)


def is_as_imported(memory: Memory, imprint: Imprint) -> bool:
    return memory.version == imprint.after or digest_of_content(memory.content()) == imprint.content


def is_older(entry: MemoryEntry, memory: Memory, imprints: Sequence[Imprint]) -> bool:
    last_change = imprints[-1].changed_at
    if entry.changed_at and last_change and entry.changed_at != last_change:
        return entry.changed_at < last_change
    # Without dates to go by, what was seen before is the past, and so is what would undo a supersession.
    revives = entry.memory.status in LIVE_STATUSES and memory.status not in (*LIVE_STATUSES, Status.EXPIRED)
    return revives or any(imprint.fingerprint == entry.fingerprint for imprint in imprints)


def changes_for(entry: MemoryEntry, memory: Memory) -> dict[str, Any]:
    names = ["expires_at"] if entry.record.key or entry.draft.expires_at else []
    if entry.record.key:
        names += [*UPDATED, *(name for name in UPDATED_IF_GIVEN if getattr(entry.draft, name))]
    if not (entry.memory.status in LIVE_STATUSES and memory.status in LIVE_STATUSES):
        names.append("status")
    values = {name: getattr(entry.memory, name) for name in names}
    return {name: value for name, value in values.items() if value != getattr(memory, name)}
