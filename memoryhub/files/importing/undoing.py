"""Takes back what an import wrote, newest first. What has changed since, or is relied on, stays."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef

from memoryhub.core.access import Actor
from memoryhub.files.importing.histories.chunks import withdraw_signals
from memoryhub.files.importing.histories.decisions import take_back_decisions
from memoryhub.files.importing.known import digest_of_content
from memoryhub.files.importing.reports import imprints_of
from memoryhub.files.importing.running import locked_step
from memoryhub.memories.admission import Hold
from memoryhub.memories.conversations import put_in_trash
from memoryhub.memories.twins import unexpired_with_keys
from memoryhub.memories.writing import Write, writing
from memoryhub.models import Conversation, Decision, Import, Imprint, Memory, ProposalItem, Signal
from memoryhub.proposals import retire_proposals, waiting_on
from memoryhub.search.entries import index_turns
from memoryhub.vocabulary import LIVE_STATUSES, Event, SignalKind, Status

# Other writers wait for one such step.
STEP = 250
CONVERSATION_STEP = 20
RELIANCE = (SignalKind.CORROBORATED, SignalKind.CONFIRMED, SignalKind.MATTERS)


def undo_steps(run: Import, whoever_asked: Callable[[], Actor]) -> Iterator[None]:
    """Rests after each step."""
    decisions = Decision.objects.filter(proposal__workspace=run.workspace).values("id")
    while run.state == Import.State.UNDOING:
        with locked_step(run), writing(whoever_asked(), Event.IMPORT_UNDONE) as write:
            newest = imprints_of(run).order_by("-id")
            # A memory stays for a decision that rests on it, and a conversation for the memories that cite it.
            if imprints := list(newest.filter(item_id__in=decisions)[:STEP]):
                staying = take_back_decisions(write, [imprint.item_id for imprint in imprints])
                kept = [imprint for imprint in imprints if imprint.item_id in staying]
            elif imprints := list(newest.filter(archive=False)[:STEP]):
                kept = _take_back_memories(write, run, imprints)
            elif imprints := list(newest[:CONVERSATION_STEP]):
                kept = [imprint for imprint in imprints if not _take_back_conversation(write, imprint)]
            else:
                run.state, kept = Import.State.UNDONE, []
            _drop_imprints(imprints, kept)
            run.position, run.kept = run.position + len(imprints), run.kept + len(kept)
        yield


def _drop_imprints(imprints: Sequence[Imprint], kept: Sequence[Imprint]) -> None:
    """What stays remains known, so that the same file does not bring it twice."""
    Imprint.objects.filter(pk__in=[imprint.pk for imprint in kept]).update(import_id=None)
    lifted = set(imprints) - set(kept)
    Imprint.objects.filter(pk__in=[imprint.pk for imprint in lifted]).delete()
    removed = [imprint.item_id for imprint in lifted if not imprint.before]
    Imprint.objects.filter(item_id__in=removed, import_id=None).delete()


def _take_back_memories(write: Write, run: Import, imprints: Sequence[Imprint]) -> list[Imprint]:
    """Returns those that stay."""
    memories = Memory.objects.in_bulk([imprint.item_id for imprint in imprints])
    relied_on = _relied_on(run, list(memories))
    kept, revisions = [], dict[Memory, dict[str, Any]]()
    for imprint in imprints:
        if (memory := memories.get(imprint.item_id)) is None:
            continue
        if memory.version == imprint.before:
            asked = waiting_on([memory]).filter(rule=Hold.EDIT, details__by=run.actor_name)
            retire_proposals(run.workspace, asked)
        elif memory.erased_at or memory.id in relied_on or digest_of_content(memory.content()) != imprint.content:
            kept.append(imprint)
        elif not imprint.before:
            revisions[memory] = {"status": Status.DELETED}
        elif digest_of_content(before := memory.versions.get(number=imprint.before).content()) != imprint.content:
            revisions[memory] = before
    blocked = _revise_what_can_be(write, revisions)
    if updated := [imprint.item_id for imprint in imprints if imprint.before and not imprint.fingerprint]:
        withdraw_signals(write, updated, import_id=run.id)
    return kept + [imprint for imprint in imprints if imprint.item_id in blocked]


def _relied_on(run: Import, ids: Sequence[UUID]) -> set[UUID]:
    """Someone has vouched for them, or other memories have given way to them."""
    signals = Signal.objects.standing().filter(memory__in=ids, kind__in=RELIANCE)
    since = Exists(imprints_of(run).filter(item_id=OuterRef("memory_id"), created_at__lt=OuterRef("created_at")))
    replaced = Memory.objects.filter(successor_id__in=ids, status__in=(Status.MERGED, Status.SUPERSEDED))
    ours = Exists(imprints_of(run).filter(item_id=OuterRef("pk"), created_at__gte=OuterRef("updated_at")))
    linked_by_us = Exists(
        Memory.objects.filter(
            pk=OuterRef("pk"), versions__number=OuterRef("version"), versions__event=Event.MEMORY_IMPORTED
        )
    )
    return {
        *signals.filter(since).values_list("memory_id", flat=True),
        *filter(None, replaced.filter(~ours, ~linked_by_us).values_list("successor_id", flat=True)),
        *filter(None, ProposalItem.objects.trimmed_by(ids).values_list("lost_to", flat=True)),
    }


def _revise_what_can_be(write: Write, revisions: dict[Memory, dict[str, Any]]) -> set[UUID]:
    """Returns those whose former words another memory has taken meanwhile."""
    blocked = set()
    write.revise_all([(memory, changes) for memory, changes in revisions.items() if "text" not in changes])
    for memory, content in revisions.items():
        if "text" in content:
            rivals = set(unexpired_with_keys(write.actor.workspace, [Memory(**content).key()])) - {memory}
            if content["status"] in LIVE_STATUSES and rivals:
                blocked.add(memory.id)
            else:
                write.revise(memory, **content)
    return blocked


def _take_back_conversation(write: Write, imprint: Imprint) -> bool:
    conversation = Conversation.objects.filter(pk=imprint.item_id).first()
    if conversation is None:
        return True
    is_cited = Memory.objects.filter(conversation=conversation).exclude(status=Status.DELETED).exists()
    if conversation.deleted_at or conversation.turns.count() != imprint.after or (is_cited and not imprint.before):
        return False
    if imprint.before:
        added = conversation.turns.filter(position__gte=imprint.before)
        turns = list(added)
        for turn in turns:
            turn.text = ""
        index_turns(conversation, turns)
        added.delete()
        write.touched.append(conversation.id)
    else:
        write.changeset = write.changeset or write.make_undoable()
        put_in_trash(write, [conversation])
    return True
