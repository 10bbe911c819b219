"""Lets several workers share one workspace's queue of search entries.

A job leases a batch by writing the ids of its first and last entry in its own row. So the batch is renewed with the
job, and is free again as soon as the job fails, is handed back or loses its worker.
"""

from collections.abc import Callable
from dataclasses import dataclass
from time import sleep
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memoryhub.core.jobs import enqueue, record_batch
from memoryhub.core.locks import locked
from memoryhub.models import Job, SearchEntry, Workspace
from memoryhub.models.jobs import JobQuerySet
from memoryhub.vocabulary import JobKind

TURN_SECONDS = 0.05

Entries = dict[UUID, int]
"""Items with their entries' ids, in the order in which they were indexed."""


@dataclass(frozen=True)
class Queue:
    kind: JobKind
    waiting: Callable[[Workspace], QuerySet[SearchEntry]]
    ready: Callable[[Workspace, Entries], Entries] = lambda _workspace, entries: entries
    """The first part of a batch that can be begun. Whoever makes more of it ready enqueues the job again."""

    def lease(self, workspace: Workspace, job: Job | None, *, size: int) -> "Lease | None":
        """The first entries that no other job holds. Without a job, nothing keeps others from taking them too."""
        with transaction.atomic():
            lease, is_shared = self._take(workspace, job, size)
        if not lease and not is_shared:
            # A writer who found this job waiting may not have committed yet. Another lease's end would notice that.
            with locked(workspace):
                lease, _is_shared = self._take(workspace, job, size)
        if lease and lease.leaves_more() and not self._is_failing(workspace):
            # For a worker that is idle.
            enqueue(self.kind, workspace.slug)
        return lease

    def jobs(self, workspace: Workspace) -> JobQuerySet:
        return Job.objects.filter(kind=self.kind, key=workspace.slug)

    def _take(self, workspace: Workspace, job: Job | None, size: int) -> tuple["Lease | None", bool]:
        """Also says whether another job holds a batch."""
        # Of any two running jobs, at least one sees the other's row here. So they choose in turn.
        list(self.jobs(workspace).filter(state=Job.State.RUNNING).order_by("pk").select_for_update().values("pk"))
        held = _held(self.jobs(workspace))
        free = waiting = self.waiting(workspace).order_by("id")
        for batch in held:
            free = free.exclude(id__range=(batch[0], batch[-1]))
        rows = list(free.values_list("item_id", "id")[:size])
        # A batch stops short of the next that is held, or their ranges would overlap.
        entries = {item: id_ for item, id_ in rows if not any(rows[0][1] < batch[0] < id_ for batch in held)}
        if not entries or not (entries := self.ready(workspace, entries)):
            return None, bool(held)
        if job:
            record_batch(job, rows[0][1], max(entries.values()))
        return Lease(self, workspace, job, waiting, entries), bool(held)

    def _is_failing(self, workspace: Workspace) -> bool:
        """Each failing job would otherwise call in another, and none would wait for its retry."""
        unfinished = (Job.State.RETRYING, Job.State.RUNNING)
        return self.jobs(workspace).filter(state__in=unfinished).exclude(error="").exists()


@dataclass(frozen=True)
class Lease:
    queue: Queue
    workspace: Workspace
    job: Job | None
    waiting: QuerySet[SearchEntry]
    entries: Entries

    def leaves_more(self) -> bool:
        return self.waiting.filter(id__gt=max(self.entries.values())).exists()

    def has_turn(self) -> bool:
        return not self._earlier.exists()

    def wait_for_turn(self) -> bool:
        """Until all earlier entries have left the queue. False if no job holds them: they must be taken first."""
        earlier = self._earlier.values_list("id", flat=True)
        while (first := earlier.first()) is not None:
            if any(first in batch for batch in _held(self.queue.jobs(self.workspace))):
                sleep(TURN_SECONDS)
            # Its batch may have ended between the two looks.
            elif earlier.first() == first:
                return False
        return True

    def end(self) -> None:
        """One batch for each job, so that a busy workspace takes turns with the others."""
        with locked(self.workspace):
            if self.job:
                record_batch(self.job, None, None)
            if self.queue.waiting(self.workspace).exists():
                enqueue(self.queue.kind, self.workspace.slug)

    @property
    def _earlier(self) -> QuerySet[SearchEntry]:
        return self.waiting.filter(id__lt=min(self.entries.values()))


def _held(jobs: JobQuerySet) -> list[range]:
    ends = jobs.leased().values_list("first_entry", "last_entry")
    return [range(first, last + 1) for first, last in ends if first and last]
