"""Long work takes the workspace's lock again and again. It rests in between, so that other writers get their turn."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, sleep

from django.db import connection

from memoryhub.actions.locking import locked
from memoryhub.models import Workspace

# SQLite has no queue: a writer that waits tries again every 100 ms, and gets in only if the lock is free just then.
REST_SECONDS = 0.11
STRETCH_SECONDS = 0.6


class _Pace(threading.local):
    rested_at = released_at = 0.0


_pace = _Pace()


@contextmanager
def locked_with_rests(workspace: Workspace) -> Iterator[None]:
    """Leaves the lock alone for a whole rest after each stretch. Time spent on other things counts as rest."""
    now = monotonic()
    owed = REST_SECONDS - (now - _pace.released_at)
    if owed <= 0 or now - _pace.rested_at > STRETCH_SECONDS:
        if owed > 0 and connection.vendor == "sqlite":
            sleep(owed)
        _pace.rested_at = monotonic()
    with locked(workspace):
        yield
    _pace.released_at = monotonic()
