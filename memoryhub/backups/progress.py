"""Whether a backup, a verification or a restore is under way, and how far it is. Files tell, not the database."""

from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

LINES_PER_REPORT = 5_000


class Stage(TextChoices):
    WRITING = "writing", _("Writing the file")
    RELOADING = "reloading", _("Reloading it into a scratch database")
    COMPARING = "comparing", _("Comparing counts and digests")
    COPYING = "copying", _("Making the second copy")


class Progress(BaseModel, frozen=True):
    stage: Stage
    share: float | None = None


class Meter:
    """One stage, measured in rows."""

    def __init__(self, stage: Stage, rows: int) -> None:
        self._stage, self._rows, self._done = stage, max(rows, 1), 0
        report(stage, 0)

    def advance(self, rows: int) -> None:
        self._done += rows
        report(self._stage, min(self._done / self._rows, 1))

    def counting(self, lines: Generator[bytes, None, None]) -> Generator[bytes, None, None]:
        count = 0
        with closing(lines):
            for count, line in enumerate(lines, start=1):
                yield line
                if count % LINES_PER_REPORT == 0:
                    self.advance(LINES_PER_REPORT)
        self.advance(count % LINES_PER_REPORT)


def backup_lock() -> BaseFileLock:
    """Held throughout a backup, a verification or a restore. It dies with its process, so it shows who is alive."""
    return FileLock(settings.DATA_DIR / "backup.lock")


def lock_is_held() -> bool:
    try:
        with backup_lock().acquire(blocking=False):
            return False
    except Timeout:
        return True


def progress_path() -> Path:
    return Path(settings.DATA_DIR, "backup-progress.json")


def current_progress() -> Progress | None:
    try:
        progress = Progress.model_validate_json(progress_path().read_bytes())
    except (OSError, ValidationError):
        return None
    return progress if lock_is_held() else None


def report(stage: Stage, share: float | None = None) -> None:
    draft = progress_path().with_suffix(".new")
    with suppress(OSError):
        draft.write_text(Progress(stage=stage, share=share).model_dump_json())
        draft.replace(progress_path())


def clear_progress() -> None:
    with suppress(OSError):
        progress_path().unlink()
