"""Each step of an import takes one turn at the workspace's lock, and first makes sure that it is still wanted."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from django.utils import timezone

from memoryhub.actions.locking import locked
from memoryhub.models import Import

# SQLite has no queue: a writer that waits tries again every 100 ms, and gets in only if the lock is free just then.
REST_SECONDS = 0.11
STRETCH_SECONDS = 0.6


class Pace(threading.local):
    """Leaves the lock alone for a whole rest after each stretch. Time spent reading the files counts as rest."""

    rested_at = released_at = 0.0

    @contextmanager
    def kept(self) -> Iterator[None]:
        now = time.monotonic()
        owed = REST_SECONDS - (now - self.released_at)
        if owed <= 0 or now - self.rested_at > STRETCH_SECONDS:
            if owed > 0 and connection.vendor == "sqlite":
                time.sleep(owed)
            self.rested_at = time.monotonic()
        yield
        self.released_at = time.monotonic()


_pace = Pace()


class Overtaken(Exception):
    """Meanwhile someone discarded or undid the import, asked for another preview, or took this very step."""


@contextmanager
def turn_of(run: Import) -> Iterator[None]:
    """Saves the import's progress in the same transaction as the step."""
    with _pace.kept(), locked(run.workspace):
        as_left = Import.objects.filter(pk=run.pk, state=run.state, begun_at=run.begun_at, position=run.position)
        if not as_left.exists():
            raise Overtaken
        # An erasure may have cleared them.
        run.refresh_from_db(fields=["name", "options", "report"])
        yield
        run.updated_at = timezone.now()
        run.save()
