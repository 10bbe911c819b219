"""The life of a job: queued, leased to one worker, then finished or retried."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from memoryhub.core.process_flags import PAUSE
from memoryhub.core.waking import waker
from memoryhub.models import Job
from memoryhub.models.prepared import prepared
from memoryhub.vocabulary import JobKind, Lane

LANES = {
    JobKind.AUTOPILOT: Lane.UPKEEP,
    JobKind.BACKUP: Lane.BACKUP,
    JobKind.BULK: Lane.BULK,
    JobKind.COMPARE: Lane.RULES,
    JobKind.DELIVER: Lane.OUTBOX,
    JobKind.DRAFT: Lane.DRAFT,
    JobKind.DRILL: Lane.BACKUP,
    JobKind.EMBED: Lane.INDEX,
    JobKind.HOUSEKEEPING: Lane.UPKEEP,
    JobKind.IMPORT: Lane.IMPORT,
    JobKind.JUDGE: Lane.JUDGE,
    JobKind.MODELS: Lane.INDEX,
    JobKind.NOTIFY: Lane.OUTBOX,
    JobKind.RESTORE: Lane.BACKUP,
    JobKind.REWRITE: Lane.BACKUP,
    JobKind.SCRUB: Lane.BACKUP,
    JobKind.TIDY: Lane.UPKEEP,
    JobKind.WITHDRAW: Lane.BULK,
}
LEASE = timedelta(seconds=30)
MOST_ATTEMPTS = 5
FIRST_RETRY = timedelta(seconds=10)
LONGEST_POSTPONEMENT = timedelta(minutes=5)
# Longer than any schedule's period: a finished row is what stops its schedule from firing twice.
KEEP_FINISHED = timedelta(days=3)
PATIENCE = timedelta(minutes=1)


def enqueue(kind: JobKind, key: str = "", *, scheduled_for: datetime | None = None) -> None:
    """Commits with the caller's transaction. If the same job is already waiting, that one will do."""
    job = Job(kind=kind, lane=LANES[kind], key=key, scheduled_for=scheduled_for)
    Job.objects.bulk_create([job], ignore_conflicts=True)
    _wake_on_commit(LANES[kind])


def wake_lanes_with_work() -> None:
    """For the jobs that no message announces: one was lost, a retry has come due, or a lease has run out."""
    for lane in lanes_with_work():
        _wake_on_commit(lane)


def _wake_on_commit(lane: Lane) -> None:
    if settings.REDIS_URL:
        transaction.on_commit(lambda: waker.wake(lane), robust=True)


def claim(lane: Lane, **which: str) -> Job | None:
    """The lane's next job, or the next with this `kind` and `key`."""
    while job := Job.objects.claimable().filter(lane=lane, **which).order_by("run_after").first():
        if job.attempts >= MOST_ATTEMPTS:
            fail(job, "Its worker stopped without finishing it.")
            continue
        still_free = _attempt(job).filter(state=job.state, run_after=job.run_after)
        lease = {"run_after": timezone.now() + LEASE, "first_entry": None, "last_entry": None}
        if still_free.update(state=Job.State.RUNNING, attempts=F("attempts") + 1, **lease):
            job.refresh_from_db()
            return job
    return None


def record_batch(job: Job, first_entry: int | None, last_entry: int | None) -> None:
    _attempt(job).update(first_entry=first_entry, last_entry=last_entry)


def renew_lease(job: Job) -> None:
    _attempt(job).filter(state=Job.State.RUNNING).update(run_after=timezone.now() + LEASE)


def renew_all_leases() -> None:
    """For the end of a pause, in which no worker could renew its own."""
    Job.objects.filter(state=Job.State.RUNNING).update(run_after=timezone.now() + LEASE)


def put_back(job: Job) -> None:
    """The job was stopped through no fault of its own, so the attempt does not count."""
    _attempt(job).update(state=Job.State.RETRYING, run_after=timezone.now(), attempts=F("attempts") - 1)


def postpone(job: Job, error: str, *, seconds: float) -> None:
    """The wait grows with the job's age, unless a longer one was asked for."""
    now = timezone.now()
    wait = max(timedelta(seconds=seconds), FIRST_RETRY, min((now - job.created_at) / 4, LONGEST_POSTPONEMENT))
    _attempt(job).update(state=Job.State.RETRYING, error=error, run_after=now + wait, attempts=F("attempts") - 1)


def finish(job: Job) -> None:
    _attempt(job).update(state=Job.State.DONE, error="", finished_at=timezone.now())


def fail(job: Job, error: str) -> None:
    now = timezone.now()
    if job.attempts >= MOST_ATTEMPTS:
        _attempt(job).update(state=Job.State.FAILED, error=error, finished_at=now)
    else:
        wait = FIRST_RETRY * 4 ** (job.attempts - 1)
        _attempt(job).update(state=Job.State.RETRYING, error=error, run_after=now + wait)


def forget_finished() -> None:
    Job.objects.filter(finished_at__lt=timezone.now() - KEEP_FINISHED).delete()


def _attempt(job: Job) -> QuerySet[Job]:
    """Matches nothing once another worker has taken the job over."""
    return Job.objects.filter(pk=job.pk, attempts=job.attempts)


def lanes_with_work() -> list[Lane]:
    return [Lane(lane) for lane in _claimable_lanes(now=timezone.now())]


@prepared
def _claimable_lanes(*, now: datetime) -> QuerySet[Job, str]:
    return Job.objects.claimable(now).values_list("lane", flat=True).distinct()


def workers_are_stalled() -> bool:
    """Whether work has been waiting in a lane where nothing is running."""
    if PAUSE.is_raised():
        return False
    now = timezone.now()
    busy_lanes = Job.objects.leased().values("lane")
    return Job.objects.claimable().filter(run_after__lt=now - PATIENCE).exclude(lane__in=busy_lanes).exists()
