"""The end of a process that is told to stop in the middle of a long job."""

import logging
import os
import threading
from typing import NoReturn

from django.db import Error

from memoryhub.actions.jobs import put_back
from memoryhub.queries.heartbeats import sign_off
from memoryhub.worker.runner import jobs_under_way

logger = logging.getLogger(__name__)

# A job that needs longer is cut off. Any job may be run twice.
STOP_SECONDS = 5.0
# The database may be down, or locked by the very job. Its lease then runs out instead.
HAND_BACK_SECONDS = 3.0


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
        for job in jobs_under_way():
            put_back(job)
            logger.warning("The %s job was cut off, and is left for the next worker.", job.kind)
    except Error as error:
        logger.error("The database is unavailable: %s", error)
