"""The workspace's write lock, and the pause during a restore."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memoryhub.core.failures import out_of_room
from memoryhub.core.process_flags import PAUSE
from memoryhub.errors import Paused
from memoryhub.models import Workspace
from memoryhub.models.prepared import prepared

Value = TypeVar("Value")

# The workspace whose lock this thread has.
_held: ContextVar[str | None] = ContextVar("held", default=None)
# True for the thread that paused the others, and for a write that is under way, which a restore waits for.
_may_write = ContextVar("may_write", default=False)
# What to do if the innermost `locked` block, or one around it, fails.
_on_failure: ContextVar[list[Callable[[], None]] | None] = ContextVar("on_failure", default=None)


def lock(workspace: Workspace) -> None:
    """Makes a workspace's writers take turns until the transaction ends, as SQLite does by itself.

    One lock for all of them rules out deadlocks, and makes a check followed by a write safe on both databases.
    """
    if connection.features.has_select_for_update and not _row_for_update(slug=workspace.pk):
        raise Workspace.DoesNotExist


@prepared
def _row_for_update(*, slug: str) -> QuerySet[Workspace, str]:
    return Workspace.objects.select_for_update(no_key=True).filter(pk=slug).values_list("pk", flat=True)


def lock_all() -> None:
    """Keeps every writer out until the transaction ends. On SQLite, beginning it has done that already."""
    if connection.vendor == "postgresql":
        # Every writer locks its workspace's row first. This also holds back new workspaces, and lets readers in.
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {connection.ops.quote_name(Workspace._meta.db_table)} IN EXCLUSIVE MODE")


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Raises `Paused` during a restore, and on SQLite after a move."""
    if _held.get() == workspace.pk:
        with _compensating(), transaction.atomic():
            yield
        return
    refuse_if_paused()
    with _compensating(), transaction.atomic():
        lock(workspace)
        # A pause may have begun while this waited for its turn.
        refuse_if_paused()
        with _setting(_may_write, True), _setting(_held, workspace.pk):
            yield


def on_failure(compensate: Callable[[], None]) -> None:
    """For what a `locked` block has written outside the database, which no rollback reaches."""
    compensations = _on_failure.get()
    assert compensations is not None
    compensations.append(compensate)


@contextmanager
def _compensating() -> Iterator[None]:
    outer, own = _on_failure.get(), list[Callable[[], None]]()
    with _setting(_on_failure, own):
        try:
            yield
        except Exception:
            for compensate in own:
                compensate()
            raise
    if outer is None:
        out_of_room.clear()
    else:
        outer += own


@contextmanager
def others_paused() -> Iterator[None]:
    """Within the block only this thread writes. Writes that were under way have ended."""
    with PAUSE.raised(), _setting(_may_write, True):
        with transaction.atomic():
            lock_all()
        yield


def refuse_if_paused() -> None:
    refuse_if_moved()
    if not _may_write.get() and PAUSE.is_raised():
        raise Paused(_("A backup is being restored, so changes are paused. Nothing was saved; try again shortly."))


def refuse_if_moved() -> None:
    """What SQLite took after a move would never reach PostgreSQL."""
    if connection.vendor == "sqlite" and moved_marker().exists():
        message = _(
            "This installation has moved to PostgreSQL, and nothing was saved. Set MEMORYHUB_DATABASE_URL and start "
            "again; or, to go back to SQLite, delete %(name)s from the data folder."
        )
        raise Paused(message % {"name": moved_marker().name})


def moved_marker() -> Path:
    return Path(settings.DATA_DIR, "moved-to-postgresql.txt")


@contextmanager
def _setting(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
