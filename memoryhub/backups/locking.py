"""The backup lock. Whoever gets it knows that any unfinished backup, verification or restore is dead."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import Timeout

from memoryhub.backups.catalogue import interruption, settle_replacements
from memoryhub.backups.databases import remove_scratch_files
from memoryhub.backups.failures import explained
from memoryhub.backups.progress import backup_lock, clear_progress
from memoryhub.errors import Unavailable
from memoryhub.models import Backup

PARTIAL_SUFFIX = ".partial"
WAIT_SECONDS = 15 * 60


@contextmanager
def exclusively() -> Iterator[None]:
    with exclusively_without_catalogue():
        # Looked for first, since even an update of no rows waits for SQLite's write lock.
        if dead := Backup.objects.filter(state=Backup.State.RUNNING):
            dead.update(state=Backup.State.FAILED, error=interruption())
        settle_replacements()
        yield


@contextmanager
def exclusively_without_catalogue() -> Iterator[None]:
    """Leaves the catalogue alone, for when it is at another schema."""
    with explained(_("Cannot start")):
        try:
            held = backup_lock().acquire(timeout=WAIT_SECONDS)
        except Timeout as timeout:
            raise Unavailable(_("Another backup or restore is still running; try again later.")) from timeout
    with held:
        _sweep_leftovers()
        try:
            yield
        finally:
            clear_progress()


@contextmanager
def file_in_transit() -> Iterator[Path]:
    """For a copy on its way out or back. Needs the backup lock."""
    path = _transit_path()
    path.touch(mode=0o600)
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def _transit_path() -> Path:
    return Path(settings.DATA_DIR, f"backup-copy{PARTIAL_SUFFIX}")


def _sweep_leftovers() -> None:
    clear_progress()
    _transit_path().unlink(missing_ok=True)
    remove_scratch_files()
    # A backup folder that has become read-only must not stand in the way of verifying what is in it.
    with suppress(OSError):
        for partial in Path(settings.BACKUP_DIR).glob(f"memoryhub-*{PARTIAL_SUFFIX}"):
            partial.unlink()
