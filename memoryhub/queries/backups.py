"""The catalogue of backups. It spans workspaces, so a door shows it only to the installation's owner."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Min
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.errors import NotFound
from memoryhub.models import Backup, BackupPlan, Job, Workspace
from memoryhub.queries.backup_progress import lock_is_held
from memoryhub.vocabulary import JobKind

# Time for a backup to finish, and for the hour that clocks gain.
GRACE = timedelta(hours=2)
WORK = (JobKind.BACKUP, JobKind.DRILL, JobKind.REWRITE)


@dataclass(frozen=True, kw_only=True)
class BackupHealth:
    plan: BackupPlan
    backups: list[Backup]
    # The newest that has not failed a drill since.
    last_verified: Backup | None
    # The latest finished attempt, if it failed.
    failure: Backup | None
    overdue: bool
    # The kinds of backup work that wait for a worker, and whether any is being done.
    waiting: set[str]
    working: bool

    @property
    def age(self) -> timedelta | None:
        return timezone.now() - self.last_verified.taken_at if self.last_verified else None

    @property
    def queued(self) -> bool:
        return JobKind.BACKUP in self.waiting

    @property
    def running(self) -> bool:
        return any(backup.state == Backup.State.RUNNING for backup in self.backups)

    @property
    def busy(self) -> bool:
        return bool(self.waiting) or self.working or self.running

    @property
    def failed_drills(self) -> list[Backup]:
        return [backup for backup in self.backups if backup.check_error and not backup.check_dismissed]

    @property
    def copy_errors(self) -> list[str]:
        errors = [backup.copy_error for backup in self.backups if not backup.check_error]
        return [error for error in (*errors, self.plan.ledger_error) if error] if settings.BACKUP_BUCKET else []

    @property
    def newest(self) -> Backup | None:
        """Of those that were verified, whatever became of it."""
        return next((backup for backup in self.backups if backup.state == Backup.State.VERIFIED), None)

    @property
    def fell_from(self) -> Backup | None:
        """While a fall in the counts stops the clean-up: the good backup that holds most of what fell."""
        if not (fall := self.plan.fall):
            return None
        good = [backup for backup in self.backups if backup.is_good]
        return max(good, key=lambda one: sum(one.holdings[table] for table in fall), default=None)


def list_backups() -> list[Backup]:
    """Newest first. A run whose process died reads as failed, whether or not a worker has noticed."""
    backups = list(Backup.objects.prefetch_related("checks"))
    unfinished = [backup for backup in backups if backup.state == Backup.State.RUNNING]
    if unfinished and not lock_is_held():
        for backup in unfinished:
            # It may have ended well between the query and the look at the lock.
            backup.refresh_from_db()
            if backup.state == Backup.State.RUNNING:
                backup.state, backup.error = Backup.State.FAILED, interruption()
    return backups


def get_backup(backup_id: UUID) -> Backup:
    if backup := Backup.objects.verified().filter(pk=backup_id).first():
        return backup
    raise NotFound(_("No such backup."))


def backup_health() -> BackupHealth:
    # Jobs are read first: if one ends in between, the page refreshes once more rather than once too few.
    jobs = list(Job.objects.filter(kind__in=WORK, finished_at=None).values_list("kind", "state"))
    plan, backups = current_plan(), list_backups()
    finished = [backup for backup in backups if backup.state != Backup.State.RUNNING]
    last = next((one for one in finished if one.state == Backup.State.VERIFIED and not one.check_error), None)
    since = last.taken_at if last else Workspace.objects.aggregate(first=Min("created_at"))["first"]
    return BackupHealth(
        plan=plan,
        backups=backups,
        last_verified=last,
        failure=finished[0] if finished and finished[0].state == Backup.State.FAILED else None,
        overdue=is_overdue(since, every_hours=plan.every_hours, excused_until=plan.excused_until),
        waiting={kind for kind, state in jobs if state != Job.State.RUNNING},
        working=any(state == Job.State.RUNNING for _kind, state in jobs),
    )


def is_overdue(since: datetime | None, *, every_hours: int, excused_until: datetime | None) -> bool:
    """`since` is the time of the last good backup or, with none, of the first workspace."""
    now = timezone.now()
    if since is None or (excused_until and now <= excused_until):
        return False
    return now - since > timedelta(hours=every_hours) + GRACE


def current_plan() -> BackupPlan:
    return BackupPlan.objects.first() or BackupPlan()


def kept_until(backups: Iterable[Backup]) -> dict[UUID, datetime | None]:
    """About when the plan will remove each. None while a fall in the counts stops the clean-up."""
    plan, times = current_plan(), {}
    if not plan.fall:
        times = plan.keeping.removal_times([one.candidate for one in Backup.objects.verified()], timezone.now())
    return {backup.id: times.get(backup.id) for backup in backups}


def interruption() -> str:
    return _("The backup was interrupted before it was verified.")
