from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from memoryhub.models import Workspace


def lock(workspace: Workspace) -> None:
    """Makes a workspace's writers take turns until the transaction ends, as SQLite does by itself.

    One lock for all of them rules out deadlocks, and makes a check followed by a write safe on both databases.
    """
    if connection.features.has_select_for_update:
        Workspace.objects.select_for_update(no_key=True).values_list("pk").get(pk=workspace.pk)


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    with transaction.atomic():
        lock(workspace)
        yield
