from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import transaction

from memoryhub.access import SCHEDULE, Author
from memoryhub.actions import audit, jobs
from memoryhub.actions.backups.copying import copy_what_waits
from memoryhub.actions.backups.failures import message_of
from memoryhub.actions.backups.falls import watch_counts
from memoryhub.actions.backups.files import new_backup, store_snapshot
from memoryhub.actions.backups.locking import sole_turn
from memoryhub.actions.backups.retention import remove_old_backups
from memoryhub.actions.backups.verify import Mismatch
from memoryhub.actions.ledger import copy_ledger_beside_backups
from memoryhub.models import Backup
from memoryhub.vocabulary import ActorKind, Event, JobKind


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
    with sole_turn():
        backup = back_up(author=author, trigger=trigger)
        copy_what_waits()
        remove_old_backups()
        backup.refresh_from_db()
    return backup


def back_up(*, author: Author, trigger: Backup.Trigger) -> Backup:
    """Needs a turn. It uploads nothing and cleans up nothing, so it may run while writers are kept out."""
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
    backup.state, backup.copy_state = Backup.State.FAILED, Backup.Copy.NONE
    backup.verified_at, backup.error = None, message_of(error)
    if isinstance(error, Mismatch):
        backup.reloaded_counts = error.counts
    with suppress(OSError):
        backup.path.unlink()
    # If the database is what failed, the row stays unfinished, and reads as interrupted.
    with suppress(DatabaseError):
        backup.save()
