"""Runs claimed jobs, renews their leases, and hands them back when the process is told to stop."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NoReturn

from django.db import Error, OperationalError, close_old_connections, connections

from memoryhub.core import jobs
from memoryhub.core.heartbeats import sign_off
from memoryhub.core.jobs import put_back
from memoryhub.core.process_flags import PAUSE
from memoryhub.errors import Paused, Postponed, Refusal
from memoryhub.models import Job
from memoryhub.vocabulary import JobKind, Lane
from memoryhub.worker.handlers import handle
from memoryhub.worker.priorities import claim_in_turn

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
OUTAGE_SECONDS = 5.0

_under_way: set[Job] = set()
# A job that needs longer is cut off. Any job may be run twice.
STOP_SECONDS = 5.0
# The database may be down, or locked by the very job. Its lease then runs out instead.
HAND_BACK_SECONDS = 3.0


def run_next(lane: Lane) -> bool:
    """Runs the lane's next job, and says whether there was one."""
    # Lanes are mostly idle, and this look costs far less than a claim.
    job = claim_in_turn(lane) if not PAUSE.is_raised() and lane in jobs.lanes_with_work() else None
    if job is None:
        return False
    try:
        _run(job)
    except Refusal as refusal:
        logger.error("The %s job failed: %s", job.kind, refusal)
    except Exception:
        logger.exception("The %s job failed", job.kind)
    return True


def help_with(kind: JobKind, key: str) -> None:
    """Runs one such job here, or waits a moment if workers have all the work. They never both do the same work."""
    _wait_out_pause()
    jobs.enqueue(kind, key)
    job = jobs.claim(jobs.LANES[kind], kind=kind, key=key)
    if not (job and _run(job)):
        time.sleep(POLL_SECONDS)


def jobs_under_way() -> set[Job]:
    """In this process."""
    return _under_way.copy()


@contextmanager
def _holding(job: Job) -> Iterator[None]:
    _under_way.add(job)
    try:
        with repeating(partial(jobs.renew_lease, job), seconds=jobs.LEASE.total_seconds() / 4):
            yield
    finally:
        _under_way.discard(job)


def _run(job: Job) -> bool:
    """Says whether it got anything done."""
    try:
        with _holding(job):
            has_worked = handle(job)
    except Exception as error:
        was_paused = isinstance(error, Paused) or (isinstance(error, OperationalError) and PAUSE.is_raised())
        _wait_out_pause()
        if was_paused:
            jobs.put_back(job)
            return False
        if isinstance(error, Postponed):
            logger.warning("The %s job is postponed: %s", job.kind, error)
            jobs.postpone(job, str(error), seconds=error.seconds)
            return False
        # Of an unexpected error only the class: a database's message can quote a memory.
        jobs.fail(job, str(error) if isinstance(error, Refusal) else type(error).__name__)
        raise
    _wait_out_pause()
    jobs.finish(job)
    return has_worked


def _wait_out_pause() -> None:
    """On SQLite, a restore keeps even the Job table from being written."""
    while PAUSE.is_raised():
        time.sleep(POLL_SECONDS)


def drain(lane: Lane, stopping: threading.Event) -> None:
    while not stopping.is_set() and run_next(lane):
        pass


def repeat(step: Callable[[], object], stopping: threading.Event, seconds: float = POLL_SECONDS) -> threading.Thread:
    """Takes the step after each pause, in a thread that outlasts any failure and rests during a restore."""

    def loop() -> None:
        pause = seconds
        while not stopping.wait(pause):
            try:
                close_old_connections()
                if not PAUSE.is_raised():
                    step()
                pause = seconds
            except Error as error:
                logger.error("The database is unavailable: %s", error)
                pause = OUTAGE_SECONDS
            except Exception:
                logger.exception("A background step failed, and will be tried again")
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


def abandon_jobs(status: int = 0) -> NoReturn:
    """Ends the process, and leaves its jobs free for another worker at once."""
    handing_back = threading.Thread(target=hand_back_jobs, daemon=True)
    handing_back.start()
    handing_back.join(HAND_BACK_SECONDS)
    sign_off()
    logging.shutdown()
    # An ordinary exit would wait for the jobs' threads, or abort if one is inside onnxruntime.
    os._exit(status)


def hand_back_jobs() -> None:
    try:
        for job in jobs_under_way():
            put_back(job)
            logger.warning("The %s job was cut off, and is left for the next worker.", job.kind)
    except Error as error:
        logger.error("The database is unavailable: %s", error)
