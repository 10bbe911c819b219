"""The end of a process that is told to stop in the middle of a long job."""

import logging
import os
import threading
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from django.db import Error

from memoryhub.actions.jobs import put_back
from memoryhub.models import Job
from memoryhub.queries.heartbeats import sign_off
from memoryhub.vocabulary import JobKind
from memoryhub.worker.handlers import HANDLERS

logger = logging.getLogger(__name__)

# A job that needs longer is cut off. Any job may be run twice.
STOP_SECONDS = 5.0
# The database may be down, or locked by the very job. Its lease then runs out instead.
HAND_BACK_SECONDS = 3.0

_under_way: set[tuple[JobKind, str]] = set()


def watch_jobs() -> None:
    """Has this process keep track of the jobs that it is running, for `abandon_jobs`."""
    HANDLERS.update({kind: partial(_watched, kind, handler) for kind, handler in HANDLERS.items()})


def abandon_jobs() -> NoReturn:
    """Ends the process, and leaves its jobs free for another worker at once."""
    handing_back = threading.Thread(target=hand_back_jobs, daemon=True)
    handing_back.start()
    handing_back.join(HAND_BACK_SECONDS)
    sign_off()
    logging.shutdown()
    # An ordinary exit would wait for the jobs' threads, or abort if one is inside onnxruntime.
    os._exit(0)


def hand_back_jobs() -> None:
    try:
        for kind, key in _under_way.copy():
            for job in Job.objects.filter(kind=kind, key=key, state=Job.State.RUNNING):
                put_back(job)
                logger.warning("The %s job was cut off, and is left for the next worker.", kind)
    except Error as error:
        logger.error("The database is unavailable: %s", error)


def _watched(kind: JobKind, handler: Callable[[str], object], key: str) -> None:
    _under_way.add((kind, key))
    try:
        handler(key)
    finally:
        _under_way.discard((kind, key))
