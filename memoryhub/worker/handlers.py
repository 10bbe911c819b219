"""What each kind of job does with its key. Any of them may be run twice."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.core.management import call_command
from django.utils import timezone

from memoryhub.backups.copying import copy_ledger
from memoryhub.backups.creating import run_backup_job
from memoryhub.backups.drills import run_drill_job
from memoryhub.backups.plan import fire_backup_if_due
from memoryhub.backups.rewriting import run_rewrite_job
from memoryhub.chats.drawing import run_draft_job
from memoryhub.conflicts.comparing import compare_next
from memoryhub.conflicts.judging import judge_next
from memoryhub.core import jobs
from memoryhub.core.idempotency import forget_old_keys
from memoryhub.core.jobs import enqueue
from memoryhub.core.model_status import fetch_models
from memoryhub.erasure.erasing import finish_erasure
from memoryhub.erasure.scrubbing import scrub
from memoryhub.erasure.trash import empty_trash
from memoryhub.files.importing.job import clear_stale_imports, run_import_job
from memoryhub.housekeeping import keep_house
from memoryhub.memories.usage import forget_old_recalls
from memoryhub.models import Job, Workspace
from memoryhub.notifications.delivering import fire_deliveries_if_due, run_deliver_job
from memoryhub.notifications.planning import run_notify_job
from memoryhub.reports.census import renew_outdated_scores
from memoryhub.restoring.runs import run_restore_job
from memoryhub.restoring.uploads import discard_stale_uploads, discard_uploads
from memoryhub.review.autopilot import run_autopilot
from memoryhub.review.bulk import run_batch_job
from memoryhub.search.embedding import embed_next, notice_missing_vectors
from memoryhub.vocabulary import JobKind
from memoryhub.withdrawals.withdrawing import run_withdrawal_job

MIDNIGHT = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Schedule:
    kind: JobKind
    every: timedelta
    offset: timedelta = timedelta()

    def last_due(self, now: datetime) -> datetime:
        return now - (now - MIDNIGHT - self.offset) % self.every


SCHEDULES = (
    Schedule(JobKind.DRILL, every=timedelta(hours=1), offset=timedelta(minutes=30)),
    Schedule(JobKind.HOUSEKEEPING, every=timedelta(hours=1)),
    Schedule(JobKind.MODELS, every=timedelta(hours=1)),
    # Each run leaves a row for days, so retries have no schedule: the clock looks for those that are due.
    Schedule(JobKind.NOTIFY, every=timedelta(minutes=5)),
    Schedule(JobKind.TIDY, every=timedelta(days=1)),
)


def models(_key: str) -> None:
    """Fetches what is missing, then sets to work on whatever was waiting for a model."""
    try:
        fetch_models()
    finally:
        for workspace in Workspace.objects.all():
            notice_missing_vectors(workspace)
            for kind in (JobKind.EMBED, JobKind.JUDGE):
                jobs.enqueue(kind, workspace.slug)


def housekeeping(slug: str) -> None:
    if slug:
        workspace = Workspace.objects.get(slug=slug)
        forget_old_keys(workspace)
        keep_house(workspace)
        return
    clear_stale_imports()
    discard_stale_uploads()
    for each in Workspace.objects.values_list("slug", flat=True):
        jobs.enqueue(JobKind.HOUSEKEEPING, each)
        # Picks the queue up again if its job ever ran out of attempts.
        jobs.enqueue(JobKind.COMPARE, each)
        # A proposal can become its to take without being new, as when a dispute ends.
        jobs.enqueue(JobKind.AUTOPILOT, each)


def after_erasure(erasure_id: str) -> None:
    """With an id, it finishes that erasure, whose last step queues this job without one."""
    if erasure_id:
        finish_erasure(UUID(erasure_id))
        return
    discard_uploads()
    copy_ledger()
    renew_outdated_scores()
    if not scrub():
        jobs.enqueue(JobKind.SCRUB)


def tidy(_key: str) -> None:
    jobs.forget_finished()
    forget_old_recalls()
    empty_trash()
    call_command("clearsessions")


HANDLERS: dict[JobKind, Callable[[str], object]] = {
    JobKind.AUTOPILOT: run_autopilot,
    JobKind.BACKUP: run_backup_job,
    JobKind.BULK: run_batch_job,
    JobKind.DELIVER: run_deliver_job,
    JobKind.DRAFT: run_draft_job,
    JobKind.DRILL: run_drill_job,
    JobKind.HOUSEKEEPING: housekeeping,
    JobKind.IMPORT: run_import_job,
    JobKind.MODELS: models,
    JobKind.NOTIFY: run_notify_job,
    JobKind.RESTORE: run_restore_job,
    JobKind.REWRITE: run_rewrite_job,
    JobKind.SCRUB: after_erasure,
    JobKind.TIDY: tidy,
    JobKind.WITHDRAW: run_withdrawal_job,
}
BATCH_HANDLERS: dict[JobKind, Callable[[Workspace, Job], bool]] = {
    JobKind.COMPARE: compare_next,
    JobKind.EMBED: embed_next,
    JobKind.JUDGE: judge_next,
}


def handle(job: Job) -> bool:
    """Says whether it found anything to do."""
    kind = JobKind(job.kind)
    if kind in BATCH_HANDLERS:
        return BATCH_HANDLERS[kind](Workspace.objects.get(slug=job.key), job)
    HANDLERS[kind](job.key)
    return True


def fire_due_schedules() -> None:
    """Any number of processes may call this at any time. After a long sleep, each schedule fires once."""
    fire_backup_if_due()
    fire_deliveries_if_due()
    now = timezone.now()
    for schedule in SCHEDULES:
        due = schedule.last_due(now)
        # The unique constraint is what guarantees once. Looking first only spares SQLite a write.
        if not Job.objects.filter(kind=schedule.kind, key="", scheduled_for=due).exists():
            enqueue(schedule.kind, scheduled_for=due)
