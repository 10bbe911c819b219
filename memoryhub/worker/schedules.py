from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.utils import timezone

from memoryhub.actions.backups.plan import fire_backup_if_due
from memoryhub.actions.jobs import enqueue
from memoryhub.actions.notifying import fire_deliveries_if_due
from memoryhub.models import Job
from memoryhub.vocabulary import JobKind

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
