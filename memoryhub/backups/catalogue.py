"""The catalogue of backups, and whether a stored file is the one that it describes."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Min, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from memoryhub.backups.failures import explained
from memoryhub.backups.file import open_backup
from memoryhub.backups.file_format import BadBackup
from memoryhub.backups.progress import lock_is_held
from memoryhub.core import audit
from memoryhub.core.access import Author
from memoryhub.core.disk import checksum_of
from memoryhub.errors import NotFound
from memoryhub.models import AuditEntry, Backup, BackupPlan, Job, Workspace
from memoryhub.vocabulary import Event, JobKind

# Time for a backup to finish, and for the hour that clocks gain.
GRACE = timedelta(hours=2)
WORK = (JobKind.BACKUP, JobKind.DRILL, JobKind.REWRITE)
_DESCRIBING_THE_FILE = ("size", "checksum", "expected_counts", "reloaded_counts", "deleted_memories", "recalls")
_TIMES = ("verified_at", "erased_until")


@dataclass(frozen=True, kw_only=True)
class BackupHealth:
    plan: BackupPlan
    backups: list[Backup]
    # The newest of the live data that has not failed a drill since.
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
        return self.plan.copy_failures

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
    backups = list(Backup.objects.prefetch_related("checks", "copies"))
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
    last = backups_of_the_live_data().first()
    since = (
        last.taken_at
        if last
        else Workspace.objects.aggregate(first=Min(Coalesce(restored_at(), "created_at")))["first"]
    )
    return BackupHealth(
        plan=plan,
        backups=backups,
        last_verified=last,
        failure=finished[0] if finished and finished[0].state == Backup.State.FAILED else None,
        overdue=is_overdue(since, every_hours=plan.every_hours, excused_until=plan.excused_until),
        waiting={kind for kind, state in jobs if state != Job.State.RUNNING},
        working=any(state == Job.State.RUNNING for _kind, state in jobs),
    )


def backups_of_the_live_data() -> QuerySet[Backup]:
    """The good ones since the last restore. Earlier ones hold what it replaced."""
    return Backup.objects.good().filter(created_at__gte=Coalesce(restored_at(), "created_at"))


def restored_at() -> Subquery:
    restores = AuditEntry.objects.filter(workspace=None, event=Event.BACKUP_RESTORED)
    return Subquery(restores.order_by("-created_at").values("created_at")[:1])


def is_overdue(since: datetime | None, *, every_hours: int, excused_until: datetime | None) -> bool:
    """`since` is the time of the last good backup or, with none, of the last restore or the first workspace."""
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
    return gettext_noop("The backup was interrupted before it was verified.")


def require_same_file(backup: Backup) -> None:
    with explained(_("Cannot read %(path)s") % {"path": backup.path}):
        if not backup.has_file:
            raise NotFound(_("The file is missing from the backup folder."))
        if checksum_of(backup.path) == backup.checksum:
            return
        # This names any damage. And the oldest entries have no checksum, so the manifest must speak for them.
        with open_backup(backup.path) as archive:
            found = (archive.manifest.snapshot_at, archive.manifest.counts)
    if backup.checksum or found != (backup.snapshot_at, backup.expected_counts):
        raise BadBackup(_("The file is not the one that was stored under this name."))


def announce_replacement(backup: Backup, new: Backup, *, author: Author) -> None:
    """Saved before the file is replaced, so that the catalogue knows the new one whenever a crash comes."""
    record = {name: getattr(new, name) for name in _DESCRIBING_THE_FILE}
    record |= {name: getattr(new, name).isoformat() for name in _TIMES}
    backup.replacement = {"record": record, "author": {"kind": author.kind, "name": author.name}}
    backup.save(update_fields=["replacement"])


def settle_replacements() -> None:
    """Brings the catalogue in step with whichever file is there. Needs the backup lock."""
    for backup in Backup.objects.filter(replacement__isnull=False):
        replacement = backup.replacement or {}
        try:
            has_landed = checksum_of(backup.path) == replacement["record"]["checksum"]
        except OSError:
            continue
        with transaction.atomic():
            entry = Backup.objects.filter(pk=backup.pk)
            entry.update(replacement=None)
            if has_landed:
                entry.update(**replacement["record"], rewrite_error="", check_error="")
                audit.record(Author(**replacement["author"]), Event.BACKUP_REWRITTEN, ids=[backup.id])
