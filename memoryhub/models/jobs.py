from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from memoryhub import limits
from memoryhub.models.base import Record
from memoryhub.models.workspaces import Workspace
from memoryhub.vocabulary import JobKind

# Each of these leases a batch of its workspace's queue, so several may run at once.
SHARED_KINDS = (JobKind.COMPARE, JobKind.EMBED, JobKind.JUDGE)


class JobQuerySet(models.QuerySet["Job"]):
    def leased(self, now: datetime | None = None) -> Self:
        """Running, by a worker that is alive."""
        return self.filter(state=Job.State.RUNNING, run_after__gt=now or timezone.now())

    def claimable(self, now: datetime | None = None) -> Self:
        """Due, or abandoned by a worker that died, and not the twin of a running job that must run alone."""
        now = now or timezone.now()
        alone = Job.objects.leased(now).exclude(kind__in=SHARED_KINDS)
        twins = alone.filter(kind=OuterRef("kind"), key=OuterRef("key"))
        unfinished = (Job.State.QUEUED, Job.State.RETRYING, Job.State.RUNNING)
        return self.filter(~Exists(twins), state__in=unfinished, run_after__lte=now)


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

    # While it runs: the ids of the search entries that begin and end its batch.
    first_entry = models.BigIntegerField(null=True, blank=True)
    last_entry = models.BigIntegerField(null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "key"], condition=Q(state="queued"), name="one_waiting_job"),
            models.UniqueConstraint(fields=["kind", "key", "scheduled_for"], name="schedules_fire_once"),
        ]
        indexes = [models.Index(fields=["state", "run_after"], name="job_by_state")]


class ModelReport(models.Model):
    """What the workers have to say of a model, for the pages to show. There is no row while all is well."""

    name = models.TextField(primary_key=True)
    share_done = models.FloatField(default=0.0, help_text="Of its download.")
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name


class Receipt(Record):
    """What a request with an `Idempotency-Key` was answered, so that sending it again does nothing twice."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="receipts")
    key = models.CharField(max_length=32, unique=True, help_text="A digest of the token's id and the caller's key.")
    request = models.CharField(max_length=32, help_text="A digest of the method, path and body.")
    status = models.PositiveSmallIntegerField()
    answer = models.BinaryField(null=True, help_text="Dropped by any erasure, since it may quote what was erased.")
