"""Memories from our own export that the workspace does not have yet."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from memoryhub.core.bulk_insert import insert_all
from memoryhub.erasure.trash import undone_memories
from memoryhub.files.importing.histories.existing import Existing, share_an_origin, verdict_on
from memoryhub.files.importing.known import FormerWords
from memoryhub.files.importing.verdicts import CHANGED_HERE, GONE_HERE, KNOWN, Verdict
from memoryhub.memories.admission import gaps_in
from memoryhub.memories.tallies import tally
from memoryhub.memories.twins import with_keys
from memoryhub.memories.writing import Write
from memoryhub.models import Imprint, Memory, Version
from memoryhub.schemas.histories import MemoryLine
from memoryhub.screening.suspicion import is_suspect
from memoryhub.search.entries import index_memories
from memoryhub.vocabulary import LIVE_STATUSES, Status

RECALLABLE = (Status.ACTIVE, Status.DEMOTED)


def as_memory(existing: Existing, line: MemoryLine) -> Memory:
    """Unsaved, and with only those links that can be made so far."""
    local = existing.memory_ids[line.id]
    about = {"version": line.version, "updated_at": line.updated_at, **line.stamp()}
    memory = Memory(id=local, workspace=existing.workspace, **about, **existing.content(line, local))
    memory.repeat_key = memory.key()
    return memory


class Twins:
    """The memories that have the same words under another id."""

    def __init__(self, existing: Existing, keys: Sequence[str], import_id: UUID | None) -> None:
        found = with_keys(existing.workspace, keys)
        found = [existing.memories.get(one.id, one) for one in found]
        deleted = {one.id for one in found if one.status == Status.DELETED}
        own = Imprint.objects.filter(item_id__in=deleted, import_id=import_id).values_list("item_id", flat=True)
        not_forgotten = undone_memories(deleted).union(own if import_id else ())
        self._by_key: defaultdict[str, list[Memory]] = defaultdict(list)
        for twin in found:
            if twin.id not in not_forgotten:
                self._by_key[twin.repeat_key].append(twin)
        marks = Imprint.objects.filter(key__in=keys, import_id=None, workspace=existing.workspace)
        self._emptied_at = dict(marks.order_by("created_at").values_list("key", "created_at"))
        self._live = {one.repeat_key: one for one in found if one.status in LIVE_STATUSES}
        self._words_of = {one.id: key for key, one in self._live.items()}
        self.lapsed: list[Memory] = []
        """Those that must step aside."""

    def were_deleted(self, memory: Memory) -> bool:
        """Since the file's memory last changed. Words that were told again afterwards are new."""
        twins = self._by_key[memory.repeat_key]
        moments = [
            self._emptied_at.get(memory.repeat_key),
            *(t.updated_at for t in twins if t.status == Status.DELETED),
        ]
        return any(moment and moment >= memory.updated_at for moment in moments)

    def include(self, memory: Memory) -> bool:
        """Whether one is the same memory, come back from a workspace that gave it another id."""
        twins = self._by_key[memory.repeat_key]
        return any(twin.created_at == memory.created_at and share_an_origin(twin.id, memory.id) for twin in twins)

    def make_room_for(self, memory: Memory) -> bool:
        """False if it would be a second live copy. Otherwise it gives up the words that it had."""
        is_live = memory.status in LIVE_STATUSES
        twin = self._live.get(memory.repeat_key) if is_live else None
        if twin and twin.id != memory.id:
            if twin._state.adding or twin.current_status != Status.EXPIRED or memory.current_status == Status.EXPIRED:
                return False
            self.lapsed.append(twin)
            del self._words_of[twin.id]
        self._live.pop(self._words_of.pop(memory.id, ""), None)
        if is_live:
            self._live[memory.repeat_key] = memory
        return True


class NewMemories:
    def __init__(self, existing: Existing, twins: Twins, former_words: FormerWords) -> None:
        self._existing, self._twins, self._former_words = existing, twins, former_words
        self.planned: list[tuple[Memory, MemoryLine]] = []

    def decide(self, place: str, line: MemoryLine, memory: Memory) -> Verdict:
        if self._existing.erased.covers_row(memory) or self._twins.were_deleted(memory):
            return Verdict.skipping(place, GONE_HERE)
        if self._twins.include(memory):
            return Verdict.skipping(place, KNOWN)
        if memory.status in LIVE_STATUSES and self._former_words.outdate(memory, memory.updated_at):
            return Verdict.skipping(place, CHANGED_HERE)
        if not self._twins.make_room_for(memory):
            return Verdict.skipping(place, KNOWN)
        if memory.status in RECALLABLE and (
            self._existing.workspace.policy.review_everything or _lacks_review(memory, line)
        ):
            self._set_aside(memory, Status.PENDING)
        elif memory.status not in RECALLABLE and memory.is_searchable and is_suspect(memory.content()):
            # What is over still answers for the past, and nobody would review it.
            self._set_aside(memory, Status.DISABLED)
        self._existing.memories[memory.id] = memory
        self.planned.append((memory, line))
        return verdict_on(place, memory, before=0, after=memory.version, text=memory.text)

    def _set_aside(self, memory: Memory, status: Status) -> None:
        memory.status, memory.updated_at = status, timezone.now()
        memory.version = self._existing.workspace.version_after(memory.version)

    def store(self, write: Write) -> None:
        existing, versions, signals = self._existing, [], []
        for memory, line in self.planned:
            its_versions = [existing.version(version, memory) for version in line.versions]
            for name in ("conversation_id", "successor_id", "lesson"):
                setattr(memory, name, getattr(its_versions[-1], name))
            versions += its_versions
            if memory.version > line.version:
                about = {"event": write.event, "created_at": memory.updated_at, **write.actor.stamp()}
                versions.append(Version(memory=memory, number=memory.version, **memory.content(), **about))
            signals += existing.signals(line, memory)
            tally(memory)
        memories = [memory for memory, _line in self.planned]
        insert_all(memories)
        existing.store_steps(versions, signals)
        note_stored(write, memories)
        write.rescore(list(dict.fromkeys(signal.memory for signal in signals)))


def note_stored(write: Write, memories: Sequence[Memory]) -> None:
    """Has them indexed, audited and asked about, as if the write had made their versions itself."""
    index_memories(write.actor.workspace, memories)
    write.touched += [memory.id for memory in memories]
    write.memories |= {memory.id: memory for memory in memories}


def _lacks_review(memory: Memory, line: MemoryLine) -> bool:
    """A lesson with gaps is held whoever writes it, so its history must show that it was.

    For what is suspect no history will do, since a file can make one up.
    """
    return (bool(gaps_in(memory)) and len(line.versions) == 1) or is_suspect(memory.content())
