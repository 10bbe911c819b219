"""Jobs for teams. A worker rests until a message wakes one of its lanes, and the Job table says what is to be done."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from celery import signals
from celery.apps import worker
from django.db import Error, close_old_connections

from memoryhub.core.broker import DRAIN, TICK, app
from memoryhub.core.jobs import wake_lanes_with_work
from memoryhub.core.waking import waker
from memoryhub.search.index_cache import drop_outdated
from memoryhub.vocabulary import Lane
from memoryhub.worker import runner
from memoryhub.worker.handlers import fire_due_schedules
from memoryhub.worker.priorities import settle_in_background

logger = logging.getLogger(__name__)

FIRST_LOOK_SECONDS = 0.5


class OneAtATime:
    """Each lane has one thread, and so has the clock: one that is slow cannot take the threads of the others."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work, self._turn, self._is_wanted = work, threading.Lock(), False

    def __call__(self) -> None:
        """If the work is under way, its thread does it once more, since it may already have looked."""
        self._is_wanted = True
        while self._is_wanted and self._turn.acquire(blocking=False):
            self._is_wanted = False
            try:
                self._work()
            except Error as error:
                logger.error("The database is unavailable: %s", error)
            finally:
                self._turn.release()


class Worker(worker.Worker):
    def stop(self, in_sighandler: bool = False, exitcode: int | None = None) -> None:
        """After a failure, Celery would wait for the lanes to run dry. It gives an interrupt the same exit code."""
        if exitcode and not _stopping.is_set():
            logger.error("The worker has failed. The log above names the cause.")
            _stopping.set()
            runner.abandon_jobs(status=1)
        super().stop(in_sighandler, exitcode)


def _keep_time() -> None:
    wake_lanes_with_work()
    fire_due_schedules()


_stopping = threading.Event()
_clock = OneAtATime(_keep_time)
_lanes = {lane: OneAtATime(partial(runner.drain, lane, _stopping)) for lane in Lane}


@app.task(name=TICK)
def tick() -> None:
    _clock()


@app.task(name=DRAIN)
def drain(name: str) -> None:
    _lanes[Lane(name)]()


@signals.worker_ready.connect
def _settle_in(**_details: Any) -> None:
    settle_in_background()
    signals.task_prerun.connect(_check_connection)
    runner.repeat(drop_outdated, _stopping, seconds=5)
    # It heard none of the messages that were sent before it started, and begins to listen only after this signal.
    first_look = threading.Timer(FIRST_LOOK_SECONDS, _wake_every_lane)
    first_look.daemon = True
    first_look.start()


def _check_connection(**_details: Any) -> None:
    close_old_connections()


def _wake_every_lane() -> None:
    for lane in Lane:
        waker.wake(lane)


@signals.worker_shutting_down.connect
def _stop_after_this_job(**_details: Any) -> None:
    _stopping.set()
