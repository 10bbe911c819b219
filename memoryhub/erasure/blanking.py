"""Takes words out of the tables. A test fails for any column of text that is neither handled here nor wordless."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from http import HTTPStatus
from itertools import groupby
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_noop

from memoryhub.core.jobs import enqueue
from memoryhub.core.paging import batched
from memoryhub.erasure.ledger import Entry
from memoryhub.erasure.reach import Reach
from memoryhub.memories.conversations import put_in_trash
from memoryhub.memories.writing import Write
from memoryhub.models import (
    Comment,
    Conversation,
    Decision,
    FileLine,
    Import,
    Imprint,
    Judgement,
    Memory,
    Proposal,
    SearchEntry,
    Signal,
    Turn,
    Version,
    WithdrawnClaim,
    Workspace,
)
from memoryhub.search.entries import heirs_of, index_memories, index_turns, start_new_epoch
from memoryhub.vocabulary import JobKind, Status

BLANK: dict[str, Any] = {
    **dict.fromkeys(("text", "source_ref", "basis", "applies_when", "arc", "address"), ""),
    "tags": [],
    "metadata": {},
    "lesson": {},
    "question": {},
}


def blank(write: Write, reach: Reach, *, at: datetime) -> None:
    """Follow it with `drop_traces`."""
    for memories in batched(reach.memories):
        _blank_memories(write, memories, at)
    for conversations in batched(reach.conversations):
        _blank_conversations(write, conversations)
    _blank_turns(write, reach.turns)
    for signals in batched(reach.signals):
        Signal.objects.filter(pk__in=[signal.pk for signal in signals]).update(source_ref="", note="")
        write.rescore(list(Memory.objects.filter(pk__in={signal.memory_id for signal in signals})))


def drop_traces(workspace: Workspace, *, sparing: Entry | None = None) -> None:
    """From stored answers, from each process's indexes, and from SQLite's file.

    `sparing` is an erasure of several steps, whose own answer was stored after the first.
    """
    answers = workspace.receipts.exclude(answer=None)
    if sparing:
        created = answers.filter(status=HTTPStatus.CREATED, created_at__gte=sparing.at).values_list("id", "answer")
        answers = answers.exclude(
            pk__in=[key for key, answer in created if str(sparing.id).encode() in bytes(answer or b"")]
        )
    answers.update(answer=None)
    start_new_epoch(workspace)
    enqueue(JobKind.SCRUB)


def hide_from_recall(workspace: Workspace, reach: Reach) -> None:
    """Far quicker than blanking."""
    for rows in batched([*reach.memories, *reach.turns]):
        SearchEntry.objects.filter(item_id__in=[row.id for row in rows]).update(searchable=False)
    for conversations in batched(reach.conversations):
        turns = Turn.objects.filter(conversation__in=conversations)
        SearchEntry.objects.filter(item_id__in=turns.values("id")).update(searchable=False)
    start_new_epoch(workspace)


def labelled(workspace: Workspace, labels: Sequence[str], *, until: datetime) -> Q:
    """For memories, conversations and proposals."""
    return Q(workspace=workspace, user_id__in=labels, created_at__lte=until)


def pseudonymise(theirs: Q, pseudonym: str) -> None:
    """An empty label would move what is left, the who and when, into everyone's view."""
    pseudonymise_memories(Memory.objects.filter(theirs), pseudonym)
    conversations = Conversation.objects.filter(theirs)
    for rows in (SearchEntry.objects.filter(conversation_id__in=conversations), conversations):
        rows.update(user_id=pseudonym, run_id="")
    pseudonymise_proposals(theirs, pseudonym)


def pseudonymise_proposals(theirs: Q, pseudonym: str) -> None:
    Proposal.objects.filter(theirs).update(user_id=pseudonym)


def pseudonymise_memories(memories: QuerySet[Memory], pseudonym: str) -> None:
    entries = SearchEntry.objects.filter(item_id__in=memories.values("id"))
    for rows in (entries, Version.objects.filter(memory__in=memories), memories):
        rows.update(user_id=pseudonym, run_id="")


def _blank_memories(write: Write, memories: Sequence[Memory], at: datetime) -> None:
    write.revise_all([(memory, {**BLANK, "status": Status.DELETED}) for memory in memories])
    Memory.objects.filter(pk__in=[memory.pk for memory in memories]).update(erased_at=at, repeat_key="")
    Version.objects.filter(memory__in=memories).update(**BLANK, note="")
    _blank_signals_and_copies(Signal.objects.filter(Q(memory__in=memories) | Q(via__in=memories)))
    # As in the ledger, digests stay, so that no synced file brings the words back.
    FileLine.objects.filter(memory__in=memories).update(path="")
    WithdrawnClaim.objects.filter(memory__in=memories).delete()
    Judgement.objects.filter(Q(older__in=memories) | Q(newer__in=memories)).update(key="")
    heirs = heirs_of([memory.pk for memory in memories])
    index_memories(write.actor.workspace, list(Memory.objects.filter(pk__in=heirs)))
    proposals = Proposal.objects.filter(items__memory__in=memories)
    proposals.update(details={})
    _blank_decisions_on(proposals)


def _blank_signals_and_copies(signals: QuerySet[Signal]) -> None:
    """A merge copies signals to its survivor, and the copies stay even if it is undone."""
    for ids in batched(signals.exclude(claim="").values_list("id", flat=True)):
        originals = Signal.objects.filter(pk__in=ids)
        originals.update(claim="", source_ref="", note="")
        copied = Exists(originals.filter(memory=OuterRef("via"), at=OuterRef("at")))
        _blank_signals_and_copies(Signal.objects.filter(copied, via__in=originals.values("memory")))


def _blank_decisions_on(proposals: QuerySet[Proposal]) -> None:
    """A reviewer's comment or note may quote the proposal. A note is also on each version that the decision made."""
    Comment.objects.filter(proposal__in=proposals).update(text="")
    decisions = Decision.objects.filter(proposal__in=proposals).exclude(note="")
    Version.objects.filter(changeset__in=decisions.values("changeset")).update(note="")
    decisions.update(note="")


def _blank_conversations(write: Write, conversations: Sequence[Conversation]) -> None:
    put_in_trash(write, [conversation for conversation in conversations if conversation.deleted_at is None])
    write.touched += [conversation.id for conversation in conversations]
    Turn.objects.filter(conversation__in=conversations).delete()
    rows = Conversation.objects.filter(pk__in=[conversation.pk for conversation in conversations])
    rows.update(title="", ref="", traits={})
    _blank_decisions_on(Proposal.objects.filter(conversation_items__conversation__in=conversations))


def _blank_turns(write: Write, turns: Sequence[Turn]) -> None:
    for turn in turns:
        turn.text = turn.speaker = turn.ref = ""
    for batch in batched(turns):
        Turn.objects.filter(pk__in=[turn.pk for turn in batch]).update(text="", speaker="", ref="")
    for conversation, its_turns in groupby(turns, key=lambda turn: turn.conversation):
        index_turns(conversation, list(its_turns))
    write.touched += [turn.id for turn in turns]


def clear_imports(workspace: Workspace, ids: Iterable[UUID], *, of_a_user: bool) -> None:
    """An import's files cannot be searched for the words of these memories and conversations, so none of them stays."""
    writers = set()
    for batch in batched(ids):
        imprints = Imprint.objects.filter(item_id__in=batch)
        writers |= set(imprints.values_list("import_id", flat=True))
        imprints.update(fingerprint="", content="")
    for run in workspace.imports.exclude(state=Import.State.DISCARDED):
        if run.is_unconfirmed:
            run.discard(gettext_noop("Something was erased in this workspace, and the files might have held it."))
            continue
        if run.uploaded and run.state == Import.State.IMPORTING:
            run.state = Import.State.STOPPED
            run.error = gettext_noop(
                "Something was erased in this workspace. Upload the same files again to add the rest."
            )
        if run.id in writers or of_a_user:
            # A file can be named after what it says, or whom it is about.
            run.name, run.options = "", {}
        run.report = {name: value for name, value in run.report.items() if name not in ("samples", "warnings")}
        run.save()
        run.remove_folder()
