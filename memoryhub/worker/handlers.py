"""What each kind of job does with its key. Any of them may be run twice."""

from collections.abc import Callable

from django.core.management import call_command

from memoryhub.actions import jobs
from memoryhub.actions.autopilot import run_autopilot
from memoryhub.actions.backups import run_backup_job
from memoryhub.actions.backups.copying import copy_ledger
from memoryhub.actions.backups.drills import run_drill_job
from memoryhub.actions.backups.rewriting import run_rewrite_job
from memoryhub.actions.batches import run_batch_job
from memoryhub.actions.comparing import compare_next
from memoryhub.actions.drafting import draft_memories
from memoryhub.actions.embedding import embed_next, notice_missing_vectors
from memoryhub.actions.erasing import empty_trash
from memoryhub.actions.erasing.scrubbing import scrub
from memoryhub.actions.fetching import fetch_models
from memoryhub.actions.housekeeping import keep_house
from memoryhub.actions.importing.job import clear_stale_imports, run_import_job
from memoryhub.actions.judging import judge_next
from memoryhub.actions.notifying import run_deliver_job, run_notify_job
from memoryhub.actions.offloading import offload_next
from memoryhub.actions.recalling import forget_old_recalls
from memoryhub.actions.receipts import forget_old_receipts
from memoryhub.actions.restoring import run_restore_job
from memoryhub.actions.withdrawing import run_withdrawal_job
from memoryhub.models import Workspace
from memoryhub.vocabulary import JobKind


def in_chunks(kind: JobKind, work_on_next: Callable[[Workspace], bool]) -> Callable[[str], None]:
    """One chunk per job, so that a busy workspace takes turns with the others."""

    def handler(slug: str) -> None:
        if work_on_next(Workspace.objects.get(slug=slug)):
            jobs.enqueue(kind, slug)

    return handler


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
        forget_old_receipts(workspace)
        keep_house(workspace)
        return
    clear_stale_imports()
    for each in Workspace.objects.values_list("slug", flat=True):
        jobs.enqueue(JobKind.HOUSEKEEPING, each)
        # Picks the line up again if its job ever ran out of attempts.
        jobs.enqueue(JobKind.COMPARE, each)
        # A card can become its to take without being new, as when a dispute ends.
        jobs.enqueue(JobKind.AUTOPILOT, each)
        jobs.enqueue(JobKind.OFFLOAD, each)


def after_erasure(_key: str) -> None:
    copy_ledger()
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
    JobKind.COMPARE: in_chunks(JobKind.COMPARE, compare_next),
    JobKind.DELIVER: run_deliver_job,
    JobKind.DRAFT: draft_memories,
    JobKind.DRILL: run_drill_job,
    JobKind.EMBED: in_chunks(JobKind.EMBED, embed_next),
    JobKind.HOUSEKEEPING: housekeeping,
    JobKind.IMPORT: run_import_job,
    JobKind.JUDGE: in_chunks(JobKind.JUDGE, judge_next),
    JobKind.MODELS: models,
    JobKind.NOTIFY: run_notify_job,
    JobKind.OFFLOAD: in_chunks(JobKind.OFFLOAD, offload_next),
    JobKind.RESTORE: run_restore_job,
    JobKind.REWRITE: run_rewrite_job,
    JobKind.SCRUB: after_erasure,
    JobKind.TIDY: tidy,
    JobKind.WITHDRAW: run_withdrawal_job,
}
