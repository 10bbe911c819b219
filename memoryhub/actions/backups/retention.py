"""Thins out old backups, so that they do not fill the disk. `archive.keeping` has the rules."""

import logging
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from memoryhub.actions.backups.copying import note_copy, remove_copy
from memoryhub.errors import Refusal
from memoryhub.models import Backup
from memoryhub.queries.backups import current_plan

logger = logging.getLogger(__name__)

KEEP_FAILURES_FOR = timedelta(days=30)


def remove_old_backups() -> None:
    """Call it only just after a backup was verified. A file that is not in the catalogue is never touched."""
    plan, now = current_plan(), timezone.now()
    if plan.fall:
        return
    Backup.objects.filter(state=Backup.State.FAILED, created_at__lt=now - KEEP_FAILURES_FOR).delete()
    verified = Backup.objects.verified()
    kept = plan.keeping.kept([backup.candidate for backup in verified], now)
    # While new copies fail, this is all that the bucket has.
    if settings.BACKUP_BUCKET and (last_copied := verified.filter(copy_state=Backup.Copy.VERIFIED).first()):
        kept.add(last_copied.id)
    bucket_answers = True
    for backup in verified.exclude(pk__in=kept):
        if backup.copy_state != Backup.Copy.NONE:
            # Without its entry, nothing would ever remove the copy.
            bucket_answers = bucket_answers and _removed_copy(backup)
            if not bucket_answers:
                continue
        _remove_file_and_entry(backup)


def _removed_copy(backup: Backup) -> bool:
    try:
        remove_copy(backup)
    except Refusal as refusal:
        note_copy(backup, error=str(refusal))
        return False
    return True


def _remove_file_and_entry(backup: Backup) -> None:
    try:
        backup.path.unlink(missing_ok=True)
    except OSError as error:
        logger.warning("Cannot remove the old backup %s: %s.", backup.path, error.strerror)
    else:
        backup.delete()
