"""Removes content for good. Who did what, and when, remains."""

from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.editing import get_to_change
from memoryhub.actions.indexing import start_new_epoch
from memoryhub.actions.writing import writing
from memoryhub.models import Decision, Memory, Proposal, Signal, Version
from memoryhub.queries.memories import merge_family
from memoryhub.vocabulary import Event, Status

BLANK = {"text": "", "source_ref": "", "basis": "", "applies_when": "", "tags": [], "metadata": {}}


def erase_memory(memory_id: UUID, *, actor: Actor) -> None:
    """Memories that were merged with it carry the same claim, so they go too."""
    access.require_admin(actor)
    with writing(actor, Event.MEMORY_ERASED) as write:
        family = merge_family(get_to_change(actor, memory_id, version=None))
        write.revise_all([(memory, {**BLANK, "status": Status.DELETED}) for memory in family])
        Memory.objects.filter(pk__in=[memory.pk for memory in family]).update(erased_at=timezone.now(), repeat_key="")
        Version.objects.filter(memory__in=family).update(**BLANK, note="")
        Signal.objects.filter(memory__in=family).update(claim="", source_ref="", note="")
        Proposal.objects.filter(items__memory__in=family).update(details={})
        decisions = Decision.objects.filter(proposal__items__memory__in=family)
        Version.objects.filter(changeset__in=decisions.values("changeset")).update(note="")
        decisions.update(note="")
        start_new_epoch(actor.workspace)
        transaction.on_commit(_flush_write_ahead_log)


def _flush_write_ahead_log() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
