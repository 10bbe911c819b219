"""Empties the trash. It stays out of the ledger, so that a backup can mend a deletion that nobody noticed."""

from collections.abc import Sequence

from django.utils import timezone

from memoryhub import access
from memoryhub.access import SCHEDULE
from memoryhub.actions.erasing.blanking import blank
from memoryhub.actions.importing.imprints import mark_as_emptied
from memoryhub.actions.writing import writing
from memoryhub.models import Memory, Workspace
from memoryhub.queries.reach import Reach
from memoryhub.queries.trash import conversations_deleted_before, memories_deleted_before, time_in_trash
from memoryhub.vocabulary import Event, Status

# Writers wait for one such step.
STEP = 200


def empty_trash() -> None:
    for workspace in Workspace.objects.all():
        while _empty_some(workspace):
            pass


def _empty_some(workspace: Workspace) -> bool:
    now = timezone.now()
    cutoff = now - time_in_trash(workspace)
    with writing(access.system_in(workspace, SCHEDULE.name), Event.TRASH_EMPTIED) as write:
        reach = Reach(
            memories=_with_what_they_absorbed(list(memories_deleted_before(workspace, cutoff)[:STEP])),
            conversations=list(conversations_deleted_before(workspace, cutoff)[:STEP]),
        )
        if reach.rows:
            mark_as_emptied(workspace, reach.memories, reach.conversations)
            blank(write, reach, at=now)
    return bool(reach.rows)


def _with_what_they_absorbed(memories: Sequence[Memory]) -> list[Memory]:
    absorbed = list(Memory.objects.filter(status=Status.MERGED, successor_id__in=[memory.id for memory in memories]))
    return [*memories, *(_with_what_they_absorbed(absorbed) if absorbed else ())]
