"""Verifies stored files and their copies again. One that was sound when written may since have rotted, or gone."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models.functions import Coalesce
from django.utils import timezone

from memoryhub.backups.catalogue import current_plan, get_backup, require_same_file
from memoryhub.backups.copying import fetched, sync_copies
from memoryhub.backups.erased import backups_with_erased_content
from memoryhub.backups.failures import message_of
from memoryhub.backups.locking import exclusively
from memoryhub.backups.verifying import reloaded
from memoryhub.core import jobs
from memoryhub.core.access import SCHEDULE, Author
from memoryhub.models import Backup, BackupCheck, BackupCopy
from memoryhub.vocabulary import ActorKind, JobKind

# A little short of a day, so that the hourly round does not slip by an hour each time.
DRILL_EVERY = timedelta(hours=23, minutes=30)


def request_drill(backup_id: UUID, *, author: Author) -> None:
    jobs.enqueue(JobKind.DRILL, f"{get_backup(backup_id).id} {author.name}")


def dismiss_failed_drill(backup_id: UUID) -> None:
    """Ends the banner. The backup still does not count as good."""
    Backup.objects.filter(pk=get_backup(backup_id).pk).exclude(check_error="").update(check_dismissed=True)


def run_drill_job(key: str) -> None:
    """The key is a backup's id and the name of the person who asked; that of the hourly round is empty."""
    backup_id, _space, name = key.partition(" ")
    with exclusively():
        if not key:
            _make_the_round()
        elif backup := Backup.objects.verified().filter(pk=backup_id).first():
            _drill(backup, Author(kind=ActorKind.MEMBER, name=name))
        sync_copies()


def _make_the_round() -> None:
    if backup := _due_for_a_drill():
        _drill(backup, SCHEDULE)
    for backup in Backup.objects.good():
        if not backup.has_file:
            _drill(backup, SCHEDULE)
    if backups_with_erased_content():
        jobs.enqueue(JobKind.REWRITE)


def _due_for_a_drill() -> Backup | None:
    """One a day: the one that was checked longest ago."""
    lately = timezone.now() - DRILL_EVERY
    if BackupCheck.objects.filter(actor_kind=SCHEDULE.kind, place="", created_at__gt=lately).exists():
        return None
    backups = Backup.objects.verified().alias(last_checked=Coalesce("checked_at", "verified_at", "created_at"))
    return backups.filter(last_checked__lt=lately).order_by("last_checked").first()


def _drill(backup: Backup, author: Author) -> None:
    error = _fault_in(backup)
    with transaction.atomic():
        check = backup.checks.create(error=error, **author.stamp())
        entry = Backup.objects.filter(pk=backup.pk)
        entry.exclude(check_error=error).update(check_error=error, check_dismissed=False)
        entry.update(checked_at=check.created_at)
    for copy in backup.copies.filter(place__in=current_plan().copy_addresses).exclude(clean_until=None):
        _drill_copy(backup, copy, author)


def _drill_copy(backup: Backup, copy: BackupCopy, author: Author) -> None:
    """One that fails is replaced when the copies are next synced."""
    try:
        with fetched(copy) as path, reloaded(path):
            error = ""
    except Exception as failure:
        error = message_of(failure)
    with transaction.atomic():
        backup.checks.create(place=copy.place, error=error, **author.stamp())
        BackupCopy.objects.filter(pk=copy.pk).update(is_sound=not error)


def _fault_in(backup: Backup) -> str:
    try:
        require_same_file(backup)
        with reloaded(backup.path):
            return ""
    except Exception as error:
        # Whatever stops it now would stop a restore.
        return message_of(error)
