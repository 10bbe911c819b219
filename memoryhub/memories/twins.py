"""Finds the memories that say the same, by their repeat keys."""

from collections.abc import Iterable

from django.db.models import QuerySet

from memoryhub.core.paging import batched
from memoryhub.models import Memory, Workspace
from memoryhub.models.prepared import prepared
from memoryhub.vocabulary import LIVE_STATUSES


def with_keys(workspace: Workspace, keys: Iterable[str]) -> list[Memory]:
    """Of any status. Filtering in Python keeps the database on the key's index; SQLite would read the workspace."""
    found = (memory for batch in batched(dict.fromkeys(keys)) for memory in _anywhere(keys=batch))
    return [memory for memory in found if memory.workspace_id == workspace.pk]


def live_with_keys(workspace: Workspace, keys: Iterable[str]) -> list[Memory]:
    return [memory for memory in with_keys(workspace, keys) if memory.status in LIVE_STATUSES]


def unexpired_with_keys(workspace: Workspace, keys: Iterable[str]) -> list[Memory]:
    """The live ones, less those that have lapsed."""
    return [memory for memory in with_keys(workspace, keys) if memory.current_status in LIVE_STATUSES]


@prepared
def _anywhere(*, keys: list[str]) -> QuerySet[Memory]:
    return Memory.objects.filter(repeat_key__in=keys)
