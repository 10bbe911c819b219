"""Removes content for good. Who did what, and when, remains."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memoryhub import access
from memoryhub.access import SCHEDULE, Actor
from memoryhub.actions.conversations import put_in_trash
from memoryhub.actions.editing import get_to_change
from memoryhub.actions.indexing import start_new_epoch
from memoryhub.actions.locking import locked
from memoryhub.actions.writing import writing
from memoryhub.models import Changeset, Conversation, Decision, Judgement, Memory, Proposal, Signal, Turn, Version
from memoryhub.queries.memories import merge_family
from memoryhub.vocabulary import Event, Kind, Role, Status

BLANK: dict[str, Any] = {
    **dict.fromkeys(("text", "source_ref", "basis", "applies_when", "arc"), ""),
    "tags": [],
    "metadata": {},
    "lesson": {},
    "question": {},
}
CONVERSATIONS_IN_TRASH = timedelta(days=30)


def erase_memory(memory_id: UUID, *, actor: Actor) -> None:
    """Memories that were merged with it carry the same claim, so they go too."""
    access.require_admin(actor)
    with writing(actor, Event.MEMORY_ERASED) as write:
        family = merge_family(get_to_change(actor, memory_id, version=None))
        _disinherit(family)
        write.revise_all([(memory, {**BLANK, "status": Status.DELETED}) for memory in family])
        Memory.objects.filter(pk__in=[memory.pk for memory in family]).update(erased_at=timezone.now(), repeat_key="")
        Version.objects.filter(memory__in=family).update(**BLANK, note="")
        _blank_signals_and_copies(Signal.objects.filter(Q(memory__in=family) | Q(via__in=family)))
        undone_merges = Changeset.objects.filter(versions__memory__in=family, versions__status=Status.MERGED).exclude(
            undone_at=None
        )
        Version.objects.filter(changeset__in=undone_merges).update(tags=[], arc="", lesson={})
        Judgement.objects.filter(Q(older__in=family) | Q(newer__in=family)).update(key="", differences=[])
        Proposal.objects.filter(items__memory__in=family).update(details={})
        decisions = Decision.objects.filter(proposal__items__memory__in=family)
        Version.objects.filter(changeset__in=decisions.values("changeset")).update(note="")
        decisions.update(note="")
        start_new_epoch(actor.workspace)
        transaction.on_commit(_flush_write_ahead_log)


def erase_conversation(conversation_id: UUID, *, actor: Actor) -> None:
    """Whether or not it is in the trash. Its memories stay."""
    access.require_admin(actor)
    with writing(actor, Event.CONVERSATION_ERASED) as write:
        conversation = access.get_conversation(actor, conversation_id, or_deleted=True)
        if conversation.deleted_at is None:
            put_in_trash(write, [conversation])
        write.touched.append(conversation.id)
        conversation.turns.all().delete()
        Conversation.objects.filter(pk=conversation.pk).update(title="", ref="")
        transaction.on_commit(_flush_write_ahead_log)


def empty_trash() -> None:
    holds_words = Exists(Turn.objects.filter(conversation=OuterRef("pk")))
    due = Conversation.objects.filter(holds_words, deleted_at__lt=timezone.now() - CONVERSATIONS_IN_TRASH)
    for conversation in due.select_related("workspace"):
        janitor = Actor(kind=SCHEDULE.kind, name=SCHEDULE.name, workspace=conversation.workspace, role=Role.ADMIN)
        with locked(conversation.workspace):
            # Someone may have taken it out meanwhile.
            if due.filter(pk=conversation.pk).exists():
                erase_conversation(conversation.id, actor=janitor)


def _disinherit(family: Sequence[Memory]) -> None:
    """A lesson that generalises another carries the names of that one's cases."""
    ids = {str(memory.id) for memory in family}
    cases = {
        case for version in Version.objects.filter(memory__in=family, kind=Kind.LESSON) for case in version.named_cases
    }
    lessons = Version.objects.filter(memory__workspace=family[0].workspace_id, kind=Kind.LESSON).exclude(
        memory__in=family
    )
    versions = [version for version in lessons if version.lesson.get("derived_from")]
    ancestors, heirs = set(ids), set[UUID]()
    while found := {one.memory_id for one in versions if ancestors & set(one.lesson["derived_from"])} - heirs:
        heirs |= found
        ancestors |= set(map(str, found))
    for row in (*Memory.objects.filter(pk__in=heirs), *Version.objects.filter(memory__in=heirs)):
        if row.lesson:
            row.lesson["cases"] = [case for case in row.lesson["cases"] if case not in cases]
            row.lesson["derived_from"] = [parent for parent in row.lesson["derived_from"] if parent not in ids]
            row.save(update_fields=["lesson"])


def _blank_signals_and_copies(signals: QuerySet[Signal]) -> None:
    """A merge copies signals to its survivor, and the copies stay even if it is undone."""
    while ids := list(signals.exclude(claim="").values_list("id", flat=True)):
        originals = Signal.objects.filter(pk__in=ids)
        originals.update(claim="", source_ref="", note="")
        signals = Signal.objects.filter(Exists(originals.filter(memory=OuterRef("via"), at=OuterRef("at"))))


def _flush_write_ahead_log() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def replay_erasures() -> None: ...
