"""Which backups, copies and downloads may still hold erased words."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from memoryhub.backups.catalogue import current_plan
from memoryhub.backups.file_format import SUFFIX
from memoryhub.errors import Unavailable
from memoryhub.models import AuditEntry, Backup, BackupCopy, Erasure
from memoryhub.models.backups import ENCRYPTED_SUFFIX
from memoryhub.vocabulary import Event


@dataclass(frozen=True)
class FileOutOfReach:
    name: str
    # The download or the upload by which it is known, or else the place where it lies.
    entry: AuditEntry | None = None
    place: str = ""


def backups_with_erased_content(erasure: Erasure | None = None) -> list[Backup]:
    """Those whose file, or whose copy in a place that is in use, awaits a rewrite. Newest first."""
    files = {backup.id for backup in files_with_erased_content(erasure) if backup.has_file}
    copies = _copies_with_erased_content(erasure).filter(_in_reach())
    return list(Backup.objects.filter(Q(pk__in=files) | Q(pk__in=copies.values("backup"))))


def files_with_erased_content(erasure: Erasure | None = None) -> QuerySet[Backup]:
    """Backups that were made while the content existed and have not been rewritten since."""
    missed = _erasures(erasure).filter(
        since__lte=OuterRef("snapshot_at"), created_at__gt=Coalesce(OuterRef("erased_until"), OuterRef("snapshot_at"))
    )
    return Backup.objects.verified().filter(Exists(missed))


def out_of_reach(erasure: Erasure | None = None) -> list[FileOutOfReach]:
    """Downloads, newest first, and then copies that no rewrite has replaced or will."""
    copies = _copies_with_erased_content(erasure).exclude(_in_reach()).order_by("place", "-name")
    return [*_downloads(erasure), *(FileOutOfReach(copy.name, place=copy.place) for copy in copies)]


def uncatalogued_files() -> list[str]:
    """The names of backups that were copied into the backup folder, newest first. Nothing rewrites them."""
    catalogued = set(Backup.objects.values_list("file_name", flat=True))
    try:
        files = [path for path in Path(settings.BACKUP_DIR).iterdir() if _looks_like_a_backup(path)]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise Unavailable(_("Cannot read the backup folder: %(cause)s.") % {"cause": error.strerror}) from error
    return sorted({path.name for path in files} - catalogued, reverse=True)


def _looks_like_a_backup(path: Path) -> bool:
    return path.name.endswith((SUFFIX, SUFFIX + ENCRYPTED_SUFFIX)) and path.name.isprintable() and path.is_file()


def _downloads(erasure: Erasure | None) -> list[FileOutOfReach]:
    events = (Event.BACKUP_DOWNLOADED, Event.BACKUP_UPLOADED)
    entries = list(AuditEntry.objects.filter(workspace=None, event__in=events).order_by("-created_at"))
    periods = list(_erasures(erasure).values_list("since", "created_at")) if entries else []
    files = []
    for entry in entries:
        name, snapshot_at, clean_until = entry.ids[0], *map(datetime.fromisoformat, entry.ids[1:3])
        if any(since <= snapshot_at and erased_at > clean_until for since, erased_at in periods):
            files.append(FileOutOfReach(name, entry=entry))
    return files


def _copies_with_erased_content(erasure: Erasure | None) -> QuerySet[BackupCopy]:
    held = _erasures(erasure).filter(since__lte=OuterRef("snapshot_at"))
    missed = held.filter(created_at__gt=OuterRef("clean_until"))
    return BackupCopy.objects.filter(Exists(missed) | Q(Exists(held), clean_until=None))


def _in_reach() -> Q:
    return Q(backup__isnull=False, place__in=current_plan().copy_addresses)


def _erasures(only: Erasure | None) -> QuerySet[Erasure]:
    return Erasure.objects.filter(pk=only.pk) if only else Erasure.objects.all()
