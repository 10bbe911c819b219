"""After a restore, every backup is of other data. So one of the restored data follows."""

from memoryhub.backups.creating import create_backup
from memoryhub.backups.plan import locked_plan
from memoryhub.backups.tables import latest_schema
from memoryhub.core import jobs
from memoryhub.core.access import Author
from memoryhub.models import Backup, Job, Memory
from memoryhub.models.backups import WATCHED
from memoryhub.vocabulary import JobKind, Lane, Status


def promise_backup() -> Job | None:
    """Call it in the restore's transaction. If this process dies, the job's lease ends and a worker takes over."""
    _count_from_here()
    jobs.enqueue(JobKind.BACKUP)
    return jobs.claim(Lane.BACKUP, kind=JobKind.BACKUP, key="")


def back_up_restored(promise: Job | None, *, author: Author) -> Backup:
    """It needs no worker. If it fails, one tries again."""
    backup = create_backup(author=author, trigger=Backup.Trigger.AFTER_RESTORE)
    if promise:
        jobs.finish(promise)
    return backup


def _count_from_here() -> None:
    """The owner chose to have less, so that is no fall. One that the restore has not made good still stands."""
    plan = locked_plan()
    tables = [table for table in latest_schema().tables if table.label in WATCHED]
    counts = {table.label: table.model._base_manager.count() for table in tables}
    counts["memories"] -= Memory.objects.filter(status=Status.DELETED).count()
    falls = (plan.fall or {}).items()
    plan.fall = {table: [peak, counts[table]] for table, (peak, _low) in falls if counts[table] < peak / 2} or None
    plan.peak_counts = counts
    plan.save(update_fields=["peak_counts", "fall"])
