"""A chunk of records: checked without the lock, then judged and stored in one turn at it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from uuid import UUID

from django.db import transaction

from memoryhub import limits
from memoryhub.core.access import Actor, system_in
from memoryhub.core.bulk_insert import insert_all
from memoryhub.errors import Refusal, Unavailable
from memoryhub.files.exporting.writers import DECISION
from memoryhub.files.formats.records import ConversationRecord, HistoryRecord, MemoryRecord, Record, Rejected, Skipped
from memoryhub.files.importing.conversations import (
    ConversationDecider,
    ConversationEntry,
    ConversationVerdict,
    conversation_entry,
    store_conversation,
)
from memoryhub.files.importing.entries import MemoryEntry, memory_entry
from memoryhub.files.importing.histories.chunks import preview_histories, store_histories
from memoryhub.files.importing.histories.decisions import preview_decisions, store_decisions
from memoryhub.files.importing.known import Erased, digest_of_content
from memoryhub.files.importing.memories import MemoryDecider, MemoryVerdict
from memoryhub.files.importing.options import ImportOptions
from memoryhub.files.importing.reports import Outcome, options_of
from memoryhub.files.importing.verdicts import Decided, Verdict, remark_of
from memoryhub.memories import admission
from memoryhub.memories.admission import Hold
from memoryhub.memories.writing import Write, writing
from memoryhub.models import Import, Imprint, Memory, Signal
from memoryhub.schemas.values import SURROGATE
from memoryhub.screening.prose import prescreen
from memoryhub.vocabulary import Event, SignalKind, Source

# Other writers wait for one such chunk. A turn counts as a record, and so do this many characters.
CHUNK_RECORDS = 1000
RECORD_CHARACTERS = 500
LISTS = ("turns", "versions", "signals", "subjects", "conversation_ids")

Entry = MemoryEntry | ConversationEntry | HistoryRecord | Verdict


def chunks_of(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk, size = [], 0
    for record in records:
        chunk.append(record)
        size += _size_of(record)
        if size >= CHUNK_RECORDS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _size_of(record: Record) -> int:
    fields = record.line if isinstance(record, HistoryRecord) else getattr(record, "fields", {})
    parts = sum(len(part) for name in LISTS if isinstance(part := fields.get(name), list))
    return 1 + parts + len(str(fields.get("text"))) // RECORD_CHARACTERS


def check(records: Sequence[Record], *, actor: Actor) -> list[Entry]:
    hold_all = actor.workspace.policy.review_everything
    texts = (record.fields.get("text", "") for record in records if isinstance(record, MemoryRecord))
    prescreen(filter(_could_be_stored, texts))
    return [_entry_of(record, actor, hold_all=hold_all) for record in records]


def _could_be_stored(text: object) -> bool:
    return isinstance(text, str) and len(text) <= limits.MEMORY_TEXT and not SURROGATE.search(text)


def _entry_of(record: Record, actor: Actor, *, hold_all: bool) -> Entry:
    try:
        match record:
            case MemoryRecord():
                return memory_entry(record, actor=actor, hold_all=hold_all)
            case ConversationRecord():
                return conversation_entry(record)
            case HistoryRecord():
                return record
            case Skipped():
                return Verdict.skipping(record.place, record.reason)
            case Rejected():
                return Verdict.rejecting(record.place, record.reason)
    except Refusal as refusal:
        return Verdict.rejecting(record.place, remark_of(refusal))
    raise TypeError(type(record))


def preview(entries: Sequence[Entry], options: ImportOptions, decided: Decided, *, actor: Actor) -> list[Verdict]:
    histories, decisions = _own_lines(entries)
    answers = preview_histories(histories, options, decided.former_words, actor=actor)
    decided.foreseen.update(verdict.item_id for verdict in answers if verdict.item_id)
    rulings = preview_decisions(decisions, decided.foreseen, actor=actor)
    return _decide(entries, answers, rulings, decided, actor)


def store(
    records: Sequence[Record], entries: Sequence[Entry], run: Import, decided: Decided, *, actor: Actor
) -> list[Verdict]:
    """The caller holds the workspace's lock. A record that the write path refuses does not cost the others."""
    try:
        with transaction.atomic():
            return _store(entries, run, decided, actor)
    except Unavailable:
        raise
    except Refusal as refusal:
        decided.forget()
        if len(records) == 1:
            return [Verdict.rejecting(records[0].place, remark_of(refusal))]
    halves = (records[: len(records) // 2], records[len(records) // 2 :])
    return [one for half in halves for one in store(half, check(half, actor=actor), run, decided, actor=actor)]


def _own_lines(entries: Sequence[Entry]) -> tuple[list[HistoryRecord], list[HistoryRecord]]:
    """The memories and conversations of our own export, and its decisions."""
    lines = [entry for entry in entries if isinstance(entry, HistoryRecord)]
    return [one for one in lines if not _is_decision(one)], list(filter(_is_decision, lines))


def _is_decision(record: HistoryRecord) -> bool:
    return record.line.get("type") == DECISION


def _decide(
    entries: Sequence[Entry], histories: Iterable[Verdict], decisions: Iterable[Verdict], decided: Decided, actor: Actor
) -> list[Verdict]:
    workspace, erased, answers, rulings = actor.workspace, Erased(actor.workspace), iter(histories), iter(decisions)
    memories = MemoryDecider(workspace, [one for one in entries if isinstance(one, MemoryEntry)], erased, decided)
    archive = ConversationDecider(workspace, [one for one in entries if isinstance(one, ConversationEntry)], erased)

    def decide(entry: Entry) -> Verdict:
        if isinstance(entry, MemoryEntry):
            return memories.decide(entry)
        if isinstance(entry, ConversationEntry):
            return archive.decide(entry)
        return next(rulings if _is_decision(entry) else answers) if isinstance(entry, HistoryRecord) else entry

    return [decide(entry) for entry in entries]


def _store(entries: Sequence[Entry], run: Import, decided: Decided, actor: Actor) -> list[Verdict]:
    with writing(actor, Event.MEMORY_IMPORTED) as write:
        histories, decisions = _own_lines(entries)
        stored = store_histories(write, histories, options_of(run), decided.former_words, import_id=run.id)
        verdicts = _decide(entries, stored, store_decisions(write, decisions), decided, actor)
        _store_memories(write, [verdict for verdict in verdicts if isinstance(verdict, MemoryVerdict)])
        verdicts = [
            replace(one, item_id=store_conversation(write, one).id) if isinstance(one, ConversationVerdict) else one
            for one in verdicts
        ]
        insert_all(_imprint_of(write, one, one.item_id, run.id) for one in verdicts if one.item_id)
    return verdicts


def _store_memories(write: Write, verdicts: Sequence[MemoryVerdict]) -> None:
    updates = [verdict for verdict in verdicts if verdict.outcome == Outcome.UPDATED]
    revised = [verdict for verdict in updates if verdict.after > verdict.before]
    write.revise_all([(verdict.memory, verdict.changes | write.actor.authorship) for verdict in revised])
    for verdict in updates:
        if verdict.after == verdict.before:
            admission.ask_once(write.actor, verdict.memory, Hold.EDIT, verdict.changes)
            write.touched.append(verdict.memory.id)
    write.create([verdict.memory for verdict in verdicts if verdict.outcome == Outcome.CREATED])
    if important := [verdict.memory for verdict in verdicts if verdict.matters]:
        # From a member it would also protect, and the member has not read it.
        stamp = system_in(write.actor.workspace, "import").stamp()
        write.signal([Signal.about(memory, SignalKind.MATTERS, Source.DOCUMENT, **stamp) for memory in important])


def _imprint_of(write: Write, verdict: Verdict, item_id: UUID, import_id: UUID) -> Imprint:
    if isinstance(verdict, MemoryVerdict):
        content = digest_of_content(verdict.memory.content() | verdict.changes)
    elif verdict.archive or verdict.is_decision or verdict.outcome == Outcome.SKIPPED:
        content = ""
    else:
        content = digest_of_content((write.memories.get(item_id) or Memory.objects.get(pk=item_id)).content())
    return Imprint(
        workspace_id=write.actor.workspace.pk,
        import_id=None if verdict.outcome == Outcome.SKIPPED else import_id,
        key=verdict.key,
        fingerprint=verdict.fingerprint,
        changed_at=verdict.changed_at,
        item_id=item_id,
        archive=verdict.archive,
        before=verdict.before,
        after=verdict.after,
        content=content,
    )
