"""Whether a backup, a verification or a restore is under way, and how far it is. Files tell, not the database."""

from pathlib import Path

from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError


class Stage(TextChoices):
    WRITING = "writing", _("Writing the file")
    RELOADING = "reloading", _("Reloading it into a scratch database")
    COMPARING = "comparing", _("Comparing counts and digests")
    COPYING = "copying", _("Copying it to the bucket")


class Progress(BaseModel, frozen=True):
    stage: Stage
    share: float | None = None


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
