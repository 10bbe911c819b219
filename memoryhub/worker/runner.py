import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from django.db import Error, close_old_connections, connections

from memoryhub.actions import jobs
from memoryhub.errors import Refusal
from memoryhub.vocabulary import JobKind, Lane
from memoryhub.worker.handlers import HANDLERS

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
OUTAGE_SECONDS = 5.0


def run_next(lane: Lane) -> bool:
    """Runs the lane's next job, and says whether there was one."""
    job = jobs.claim(lane)
    if job is None:
        return False
    try:
        with repeating(partial(jobs.renew_lease, job), seconds=jobs.LEASE.total_seconds() / 4):
            HANDLERS[JobKind(job.kind)](job.key)
    except Refusal as refusal:
        logger.error("The %s job failed: %s", job.kind, refusal)
        jobs.fail(job, str(refusal))
    except Exception as error:
        logger.exception("The %s job failed", job.kind)
        # Only the class: a database's message can quote a memory.
        jobs.fail(job, type(error).__name__)
    else:
        jobs.finish(job)
    return True


def drain(lane: Lane, stopping: threading.Event) -> None:
    while not stopping.is_set() and run_next(lane):
        pass


def repeat(step: Callable[[], object], stopping: threading.Event, seconds: float = POLL_SECONDS) -> threading.Thread:
    """Takes the step after each pause, in a thread that outlasts a database outage."""

    def loop() -> None:
        pause = seconds
        while not stopping.wait(pause):
            try:
                close_old_connections()
                step()
                pause = seconds
            except Error as error:
                logger.error("The database is unavailable: %s", error)
                pause = OUTAGE_SECONDS
        connections.close_all()

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    return thread


@contextmanager
def repeating(step: Callable[[], object], seconds: float = POLL_SECONDS) -> Iterator[None]:
    """Repeats the step for as long as the block runs."""
    done = threading.Event()
    thread = repeat(step, done, seconds)
    try:
        yield
    finally:
        done.set()
        thread.join()
