"""What each kind of job does with its key. Any of them may be run twice."""

from collections.abc import Callable

from django.core.management import call_command

from memoryhub.actions import jobs
from memoryhub.actions.backups import run_backup_job
from memoryhub.actions.comparing import compare_next
from memoryhub.actions.erasing import empty_trash
from memoryhub.actions.housekeeping import keep_house
from memoryhub.actions.recalling import forget_old_recalls
from memoryhub.models import Workspace
from memoryhub.vocabulary import JobKind


def compare(slug: str) -> None:
    # One chunk per job, so that a busy workspace takes turns with the others.
    if compare_next(Workspace.objects.get(slug=slug)):
        jobs.enqueue(JobKind.COMPARE, slug)


def housekeeping(slug: str) -> None:
    if slug:
        keep_house(Workspace.objects.get(slug=slug))
        return
    for each in Workspace.objects.values_list("slug", flat=True):
        jobs.enqueue(JobKind.HOUSEKEEPING, each)
        # Picks the line up again if its job ever ran out of attempts.
        jobs.enqueue(JobKind.COMPARE, each)


def tidy(_key: str) -> None:
    jobs.forget_finished()
    forget_old_recalls()
    empty_trash()
    call_command("clearsessions")


HANDLERS: dict[JobKind, Callable[[str], object]] = {
    JobKind.BACKUP: run_backup_job,
    JobKind.COMPARE: compare,
    JobKind.HOUSEKEEPING: housekeeping,
    JobKind.TIDY: tidy,
}
