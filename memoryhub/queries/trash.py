"""What was deleted, and can still be brought back."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet

from memoryhub.models import Conversation, Turn, Workspace
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.vocabulary import Status


def time_in_trash(workspace: Workspace) -> timedelta:
    return timedelta(days=workspace.policy.trash_days)


def memories_deleted_before(workspace: Workspace, moment: datetime) -> MemoryQuerySet:
    # A deleted memory takes no edit, so its last change is its deletion.
    return workspace.memories.filter(status=Status.DELETED, erased_at=None, updated_at__lt=moment)


def conversations_deleted_before(workspace: Workspace, moment: datetime) -> QuerySet[Conversation]:
    has_turns = Exists(Turn.objects.filter(conversation=OuterRef("pk")))
    return workspace.conversations.filter(has_turns, deleted_at__lt=moment)
