"""One chunk of lines: weighed as a whole, and then stored."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from uuid import UUID

from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.importing.former_words import FormerWords
from memoryhub.actions.importing.histories.conversations import Conversations
from memoryhub.actions.importing.histories.ground import Ground
from memoryhub.actions.importing.histories.memories import NewMemories, Twins, as_memory
from memoryhub.actions.importing.histories.updates import KnownMemories
from memoryhub.actions.importing.remarks import remark_of
from memoryhub.actions.importing.verdicts import Verdict
from memoryhub.actions.writing import Write
from memoryhub.drafts import parse
from memoryhub.drafts.histories import ConversationLine, MemoryLine, parse_line
from memoryhub.drafts.importing import ImportOptions
from memoryhub.errors import Refusal
from memoryhub.formats.importing.records import HistoryRecord
from memoryhub.models import Changeset, Memory, Signal
from memoryhub.vocabulary import Status


def foresee_histories(
    records: Sequence[HistoryRecord], options: ImportOptions, former_words: FormerWords, *, actor: Actor
) -> list[Verdict]:
    """What `plant_histories` would answer for this chunk, in order. It changes nothing."""
    return _Chunk(records, options, former_words, actor, import_id=None).verdicts if records else []


def plant_histories(
    write: Write,
    records: Sequence[HistoryRecord],
    options: ImportOptions,
    former_words: FormerWords,
    *,
    import_id: UUID,
) -> list[Verdict]:
    """Stores one chunk within the caller's write, and answers in order.

    It checks every field, and itself tells what is known, newer, deleted or erased, and what must be held. Memories
    that it changed are in `write.memories`. The caller writes an `Imprint` for each that was created or updated.
    What an `import.undone` put in the trash can be imported again.
    """
    if not records:
        return []
    chunk = _Chunk(records, options, former_words, write.actor, import_id)
    chunk.conversations.store(write)
    write.revise_all([(twin, {"status": Status.EXPIRED}) for twin in chunk.twins.lapsed])
    # A correction gives up its old words, which a new memory may need.
    chunk.known.store_versions(write)
    chunk.new.store(write)
    chunk.known.store_signals(write, import_id)
    chunk.link_referrers(write)
    return chunk.verdicts


def withdraw_signals(write: Write, memory_ids: Sequence[UUID], *, import_id: UUID) -> None:
    """For an undo: silences the signals that the import added to these memories, if they were there before it."""
    added = Signal.objects.filter(memory__in=memory_ids, changeset__batch_id=import_id, changeset__undone_at=None)
    memories = [write.memories.get(one.id, one) for one in Memory.objects.filter(pk__in=added.values("memory_id"))]
    Changeset.objects.filter(pk__in=added.values("changeset_id")).update(undone_at=timezone.now())
    write.rescore(memories)


class _Chunk:
    """Decides on every record before anything is stored, so that a preview and an import cannot disagree."""

    def __init__(
        self,
        records: Sequence[HistoryRecord],
        options: ImportOptions,
        former_words: FormerWords,
        actor: Actor,
        import_id: UUID | None,
    ) -> None:
        access.require_reviewer(actor)
        lines = [_line_or_refusal(record, options, actor) for record in records]
        sound = [line for line in lines if not isinstance(line, Refusal)]
        self._referrers = list(_referrers(records)) if import_id else []
        self._ground = ground = Ground([*sound, *self._referrers], options, actor)
        wanted = {n: as_memory(ground, line) for n, line in enumerate(lines) if isinstance(line, MemoryLine)}
        self.twins = Twins(ground, [memory.repeat_key for memory in wanted.values()], import_id)
        self.conversations = Conversations(ground)
        self.new, self.known = NewMemories(ground, self.twins, former_words), KnownMemories(ground, self.twins)
        self.verdicts = []
        for number, (record, line) in enumerate(zip(records, lines, strict=True)):
            if isinstance(line, Refusal):
                self.verdicts.append(Verdict.rejecting(record.place, remark_of(line)))
            elif isinstance(line, ConversationLine):
                self.verdicts.append(self.conversations.weigh(record.place, line))
            else:
                weigh = self.known.weigh if wanted[number].id in ground.memories else self.new.weigh
                self.verdicts.append(weigh(record.place, line, wanted[number]))

    def link_referrers(self, write: Write) -> None:
        """Completes the memories of earlier chunks that name one of this chunk's."""
        ground, arrived = self._ground, {memory.id for memory, _line in self.new.planned}
        for line in self._referrers:
            memory = ground.memories.get(ground.memory_ids[line.id])
            if not memory or memory.erased_at:
                continue
            for version in line.versions:
                content = ground.content(version, memory.id)
                links = {name: content[name] for name in ("successor_id", "lesson")}
                stored = memory.versions.filter(
                    number=version.version, created_at=version.created_at, text=version.text
                )
                if stored.update(**links) and version.version == memory.version:
                    Memory.objects.filter(pk=memory.pk).update(**links)
            ground.store_steps([], [signal for signal in ground.signals(line, memory) if signal.via_id in arrived])
        linked = [ground.memory_ids[line.id] for line in self._referrers]
        inheritors = Signal.objects.filter(via__in=[*arrived, *linked]).values("memory_id")
        write.rescore([write.memories.get(one.id, one) for one in Memory.objects.filter(pk__in=inheritors)])


def _line_or_refusal(
    record: HistoryRecord, options: ImportOptions, actor: Actor
) -> MemoryLine | ConversationLine | Refusal:
    try:
        line = parse_line(record.line)
        for scoped in line.versions if isinstance(line, MemoryLine) else [line]:
            user_id, agent_id = scoped.user_id or options.user_id, scoped.agent_id or options.agent_id
            access.pinned_scope(actor, user_id=user_id, agent_id=agent_id)
    except Refusal as refusal:
        return refusal
    return line


def _referrers(records: Sequence[HistoryRecord]) -> Iterator[MemoryLine]:
    """Those of earlier chunks."""
    lines = {str(line.get("id")): line for record in records for line in record.referrers}
    for record in records:
        lines.pop(str(record.line.get("id")), None)
    for line in lines.values():
        # One that is damaged was rejected in its own turn.
        with suppress(Refusal):
            yield parse(MemoryLine, line)
