"""The trash. Emptying it stays out of the ledger, so that a backup can mend a deletion that nobody noticed."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import islice
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memoryhub.core import access
from memoryhub.core.access import SCHEDULE, Actor
from memoryhub.core.paging import Page, batched, page_of
from memoryhub.erasure.blanking import blank, drop_traces
from memoryhub.erasure.ledger import entries_in
from memoryhub.erasure.reach import Reach, erasable_memories
from memoryhub.memories.writing import writing
from memoryhub.models import Conversation, FileLine, Imprint, Memory, Turn, Version, Workspace
from memoryhub.models.memories import MemoryQuerySet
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
            FileLine.objects.filter(memory__in=reach.memories).delete()
            blank(write, reach, at=now)
            drop_traces(workspace)
    return bool(reach.rows)


def _with_what_they_absorbed(memories: Sequence[Memory]) -> list[Memory]:
    absorbed = list(Memory.objects.filter(status=Status.MERGED, successor_id__in=[memory.id for memory in memories]))
    return [*memories, *(_with_what_they_absorbed(absorbed) if absorbed else ())]


def time_in_trash(workspace: Workspace) -> timedelta:
    return timedelta(days=workspace.policy.trash_days)


def memories_deleted_before(workspace: Workspace, moment: datetime) -> MemoryQuerySet:
    # A deleted memory takes no edit, so its last change is its deletion.
    return workspace.memories.filter(status=Status.DELETED, erased_at=None, updated_at__lt=moment)


def conversations_deleted_before(workspace: Workspace, moment: datetime) -> QuerySet[Conversation]:
    has_turns = Exists(Turn.objects.filter(conversation=OuterRef("pk")))
    return workspace.conversations.filter(has_turns, deleted_at__lt=moment)


def list_emptied(actor: Actor, *, only: UUID | None, cursor: UUID | None, limit: int) -> Page[Memory | Conversation]:
    """What has left the trash and was never erased, so that older backups may hold its words. Newest first."""
    access.require_admin(actor)
    wanted = Q(**actor.pins) & (Q(pk=only) if only else Q())
    memories = erasable_memories(actor.workspace).filter(wanted, status=Status.DELETED, erased_at__isnull=False)
    has_turns = Exists(Turn.objects.filter(conversation=OuterRef("pk")))
    wordless = actor.workspace.conversations.filter(wanted, ~has_turns, deleted_at__isnull=False)
    erased = {one for entry in entries_in(actor.workspace) for one in entry.targets.conversations}
    earlier = wordless.filter(pk__lt=cursor) if cursor else wordless
    conversations = (one for one in earlier.order_by("-pk").iterator() if one.id not in erased)
    rows: list[Memory | Conversation] = [
        *page_of(memories, cursor=cursor, limit=limit + 1, newest_first=True).items,
        *islice(conversations, limit + 1),
    ]
    rows.sort(key=lambda row: row.id, reverse=True)
    return Page(rows[:limit], rows[limit - 1].id if len(rows) > limit else None)


def undone_memories(ids: Iterable[UUID]) -> set[UUID]:
    """Those that only the undo of an import deleted. Nobody meant to forget them, so they may come again."""
    later = Version.objects.filter(memory=OuterRef("memory"), number__gt=OuterRef("number"))
    undoings = Version.objects.filter(event=Event.IMPORT_UNDONE, status=Status.DELETED)
    last = undoings.exclude(Exists(later.exclude(event=Event.TRASH_EMPTIED))).values_list("memory_id", flat=True)
    return {one for batch in batched(ids) for one in last.filter(memory__in=batch)}


def undone_conversations(ids: Iterable[UUID]) -> set[UUID]:
    undone = Conversation.objects.filter(deleted_in__event=Event.IMPORT_UNDONE).values_list("pk", flat=True)
    return {one for batch in batched(ids) for one in undone.filter(pk__in=batch)}


def mark_as_emptied(workspace: Workspace, memories: Sequence[Memory], conversations: Sequence[Conversation]) -> None:
    """Call it while they still have their words."""
    spared = undone_memories(one.id for one in memories) | undone_conversations(one.id for one in conversations)
    meant = [memory for memory in memories if memory.id not in spared]
    versions = (version for batch in batched(meant) for version in Version.objects.filter(memory__in=batch))
    marks = {(version.key(), version.memory_id, False) for version in versions}
    marks |= {(one.key(), one.id, True) for one in conversations if one.key() and one.id not in spared}
    Imprint.objects.bulk_create(
        Imprint(workspace=workspace, key=key, item_id=item_id, archive=archive) for key, item_id, archive in marks
    )
