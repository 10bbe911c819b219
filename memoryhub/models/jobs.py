from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from memoryhub import limits
from memoryhub.models.base import Record


class JobQuerySet(models.QuerySet["Job"]):
    def claimable(self) -> Self:
        """Due, or abandoned by a worker that died, and not the twin of a job that is running."""
        now = timezone.now()
        running_twin = Job.objects.filter(
            kind=OuterRef("kind"), key=OuterRef("key"), state=Job.State.RUNNING, run_after__gt=now
        )
        unfinished = (Job.State.QUEUED, Job.State.RETRYING, Job.State.RUNNING)
        return self.filter(~Exists(running_twin), state__in=unfinished, run_after__lte=now)


class Job(Record):
    """Background work. This table is the truth; a broker only wakes the workers."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        RETRYING = "retrying"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=24)
    lane = models.CharField(max_length=16)
    key = models.CharField(max_length=limits.LABEL, blank=True, help_text="What to work on, such as a workspace.")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    run_after = models.DateTimeField(default=timezone.now, help_text="While it runs: when its lease ends.")
    scheduled_for = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "key"], condition=Q(state="queued"), name="one_waiting_job"),
            models.UniqueConstraint(fields=["kind", "key", "scheduled_for"], name="schedules_fire_once"),
        ]
        indexes = [models.Index(fields=["state", "run_after"], name="job_by_state")]
