"""The catalogue of backups. It spans workspaces, so a door shows it only to the installation's owner."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from filelock import BaseFileLock, FileLock, Timeout

from memoryhub.models import Backup, BackupPlan, Job, Workspace
from memoryhub.vocabulary import JobKind

# A day, and time for the daily backup to finish.
OVERDUE_AFTER = timedelta(hours=26)
# A fall in the count is reported until this many further backups have been made.
FALL_REPORTED_FOR = 7


@dataclass(frozen=True, kw_only=True)
class BackupHealth:
    last_verified: Backup | None
    age: timedelta | None
    # The latest finished attempt, if it failed.
    failure: Backup | None
    # A recent backup with more than twice the memories of the last verified one.
    fell_from: Backup | None
    overdue: bool
    queued: bool
    running: bool

    @property
    def failed(self) -> bool:
        return self.failure is not None

    @property
    def busy(self) -> bool:
        return self.queued or self.running


def list_backups() -> list[Backup]:
    """Newest first. A run whose process died reads as failed, whether or not a worker has noticed."""
    backups = list(Backup.objects.all())
    unfinished = [backup for backup in backups if backup.state == Backup.State.RUNNING]
    if unfinished and not _lock_is_held():
        for backup in unfinished:
            # It may have ended well between the query and the look at the lock.
            backup.refresh_from_db()
            if backup.state == Backup.State.RUNNING:
                backup.state, backup.error = Backup.State.FAILED, interruption()
    return backups


def backup_health() -> BackupHealth:
    backups = list_backups()
    finished = [backup for backup in backups if backup.state != Backup.State.RUNNING]
    verified = [backup for backup in finished if backup.state == Backup.State.VERIFIED]
    last = verified[0] if verified else None
    age = timezone.now() - (last.snapshot_at or last.created_at) if last else None
    recent = verified[1 : FALL_REPORTED_FOR + 1]
    return BackupHealth(
        last_verified=last,
        age=age,
        failure=finished[0] if finished and finished[0].state == Backup.State.FAILED else None,
        fell_from=next((earlier for earlier in recent if verified[0].fell_sharply_from(earlier)), None),
        overdue=_first_backup_is_overdue() if age is None else age > OVERDUE_AFTER,
        queued=Job.objects.filter(kind=JobKind.BACKUP, state__in=(Job.State.QUEUED, Job.State.RETRYING)).exists(),
        running=len(finished) < len(backups),
    )


def current_plan() -> BackupPlan:
    return BackupPlan.objects.first() or BackupPlan()


def kept_until(backups: Iterable[Backup]) -> dict[UUID, datetime | None]:
    """About when the plan will remove each. None while a fall in the counts stops the clean-up."""
    plan, times = current_plan(), {}
    if not plan.fall:
        times = plan.keeping.removal_times([one.candidate for one in Backup.objects.verified()], timezone.now())
    return {backup.id: times.get(backup.id) for backup in backups}


def backup_lock() -> BaseFileLock:
    """Held throughout a backup, a verification or a restore. It dies with its process, so it shows who is alive."""
    return FileLock(settings.DATA_DIR / "backup.lock")


def interruption() -> str:
    return _("The backup was interrupted before it was verified.")


def _lock_is_held() -> bool:
    try:
        with backup_lock().acquire(blocking=False):
            return False
    except Timeout:
        return True


def _first_backup_is_overdue() -> bool:
    return Workspace.objects.filter(created_at__lt=timezone.now() - OVERDUE_AFTER).exists()
