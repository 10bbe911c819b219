"""Restores that were begun in the browser, and the files on offer. They are the installation's owner's alone."""

from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.utils.translation import gettext as _

from memoryhub.archive import ENCRYPTED_SUFFIX, SUFFIX
from memoryhub.errors import NotFound, Unavailable
from memoryhub.models import Backup, Restore
from memoryhub.queries.backups import get_backup
from memoryhub.queries.beacons import RESTORE_JOB

RECENT = 5


def get_restore(restore_id: UUID) -> Restore:
    restore = Restore.objects.filter(pk=restore_id).first()
    if restore is None:
        raise NotFound(_("No such restore."))
    return _as_it_stands(restore)


def recent_restores() -> list[Restore]:
    return [_as_it_stands(restore) for restore in Restore.objects.exclude(confirmed_at=None)[:RECENT]]


def stage_of(restore: Restore) -> Restore.Stage | None:
    if restore.state not in Restore.AT_WORK:
        return None
    note = RESTORE_JOB.note()
    return Restore.Stage(note) if note in Restore.Stage.values else Restore.Stage.VERIFYING


def restorable_backup(backup_id: UUID) -> Backup:
    backup = get_backup(backup_id)
    if not backup.has_file:
        raise NotFound(_("The file %(name)s is not in the backup folder.") % {"name": backup.file_name})
    return backup


def uncatalogued_files() -> list[str]:
    """The names of backups that were copied into the backup folder, newest first."""
    catalogued = set(Backup.objects.values_list("file_name", flat=True))
    try:
        files = [path for path in Path(settings.BACKUP_DIR).iterdir() if _looks_like_a_backup(path)]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise Unavailable(_("Cannot read the backup folder: %(cause)s.") % {"cause": error.strerror}) from error
    return sorted({path.name for path in files} - catalogued, reverse=True)


def interruption() -> str:
    return _("It was interrupted before it finished, and will not start again by itself.")


def _looks_like_a_backup(path: Path) -> bool:
    return path.name.endswith((SUFFIX, SUFFIX + ENCRYPTED_SUFFIX)) and path.name.isprintable() and path.is_file()


def _as_it_stands(restore: Restore) -> Restore:
    """A run whose process died reads as failed, whether or not a worker has noticed."""
    if restore.state in Restore.AT_WORK and not RESTORE_JOB.is_lit():
        # It may have ended well between the query and the look at the beacon.
        restore.refresh_from_db()
        if restore.state in Restore.AT_WORK:
            restore.state, restore.error = Restore.State.FAILED, interruption()
    return restore
