"""Makes a backup: on request, on schedule, or just before a risky change."""

from contextlib import suppress
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.backups.copying import sync_copies
from memoryhub.backups.failures import message_of
from memoryhub.backups.locking import exclusively
from memoryhub.backups.retention import remove_old_backups, watch_counts
from memoryhub.backups.verifying import Mismatch
from memoryhub.backups.writing import new_backup, store_snapshot
from memoryhub.core import audit, jobs
from memoryhub.core.access import SCHEDULE, Author
from memoryhub.core.locks import refuse_if_paused
from memoryhub.erasure.ledger import copy_ledger_beside_backups
from memoryhub.errors import Refusal, Unavailable
from memoryhub.models import Backup
from memoryhub.vocabulary import ActorKind, Event, JobKind

# A bulk change can be undone anyway, and a reviewer makes many in a row.
RECENT_ENOUGH = timedelta(minutes=10)


def request_backup(*, author: Author) -> None:
    jobs.enqueue(JobKind.BACKUP, author.name)


def run_backup_job(key: str) -> None:
    """The key is the name of the person who asked; the schedule's is empty."""
    if key:
        create_backup(author=Author(kind=ActorKind.MEMBER, name=key), trigger=Backup.Trigger.MANUAL)
    else:
        create_backup(author=SCHEDULE, trigger=Backup.Trigger.SCHEDULED)


def create_backup(*, author: Author, trigger: Backup.Trigger) -> Backup:
    """Returns a verified backup, even if its copy failed. Any other failure is noted, leaves no file, and is raised."""
    with exclusively():
        backup = back_up(author=author, trigger=trigger)
        remove_old_backups()
        sync_copies()
        backup.refresh_from_db()
    return backup


def back_up(*, author: Author, trigger: Backup.Trigger) -> Backup:
    """Needs the backup lock. It uploads nothing and cleans up nothing, so it may run while writers are kept out."""
    backup = new_backup(author=author, trigger=trigger)
    backup.save()
    try:
        store_snapshot(backup)
        copy_ledger_beside_backups()
        enter_in_catalogue(backup, author=author)
    except Exception as error:
        _note_failure(backup, error)
        raise
    return backup


def enter_in_catalogue(backup: Backup, *, author: Author) -> None:
    with transaction.atomic():
        backup.save()
        watch_counts(backup)
        audit.record(author, Event.BACKUP_CREATED, ids=[backup.id])


def _note_failure(backup: Backup, error: Exception) -> None:
    backup.state, backup.verified_at, backup.error = Backup.State.FAILED, None, message_of(error)
    if isinstance(error, Mismatch):
        backup.reloaded_counts = error.counts
    with suppress(OSError):
        backup.path.unlink()
    # If the database is what failed, the row stays unfinished, and reads as interrupted.
    with suppress(DatabaseError):
        backup.save()


def safeguard(*, author: Author, trigger: Backup.Trigger) -> Backup:
    """Call it outside any transaction: a snapshot sees only what is committed, and writers must not wait for it."""
    refuse_if_paused()
    if trigger == Backup.Trigger.BEFORE_BULK_CHANGE:
        recent = Backup.objects.good().filter(verified_at__gt=timezone.now() - RECENT_ENOUGH).first()
        if recent and recent.has_file:
            return recent
    try:
        return create_backup(author=author, trigger=trigger)
    except Refusal as refusal:
        message = _("Nothing was changed, because the backup that comes first failed. %(cause)s")
        raise Unavailable(message % {"cause": refusal}) from refusal
