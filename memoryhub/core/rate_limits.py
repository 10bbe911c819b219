"""Limits how often a token is used. The processes count together in the data folder, so that a read locks no table."""

import math
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock

from memoryhub.core.access import Actor, actor_for_token
from memoryhub.errors import TooMany

SECOND = 10**9
MINUTE = 60 * SECOND
# A process takes a minute's requests in so many lots, since under a high limit each would else queue for the file.
LOTS = 600

# By the token's file, what this process has taken and not used. Only real tokens get this far, so it stays small.
_taken = Counter[Path]()
_locks: dict[Path, threading.Lock] = {}


def admit_request(secret: str) -> Actor:
    """Every entry point that takes a token calls this once for each request, before it reads the body."""
    actor = actor_for_token(secret)
    # A full disk is no reason to refuse a request.
    with suppress(OSError):
        bucket = Path(settings.DATA_DIR, "requests", str(actor.token_id))
        if (most := settings.REQUESTS_PER_MINUTE) and (wait := _take_one(bucket, most)):
            message = _("This token may make %(most)d requests a minute. Slow down, or send writes in batches.")
            raise TooMany(message % {"most": most}, retry_after=math.ceil(wait / SECOND))
    return actor


def _take_one(bucket: Path, most: int) -> int:
    """If there is none, gives the nanoseconds to wait."""
    with _locks.setdefault(bucket, threading.Lock()):
        if not _taken[bucket]:
            lot = max(most // LOTS, 1)
            if wait := _draw(bucket, lot * MINUTE // most):
                return wait
            _taken[bucket] = lot
        _taken[bucket] -= 1
    return 0


def _draw(bucket: Path, refill: int) -> int:
    """Takes what flows in during `refill`. The bucket fills in a minute, and its file says when it will be full."""
    with FileLock(bucket.with_suffix(".lock")).acquire(timeout=1, poll_interval=0.001):
        bucket.touch()
        now = time.time_ns()
        # The clock may have been set back since.
        full_at = min(max(int.from_bytes(bucket.read_bytes()), now), now + MINUTE)
        wait = max(full_at + refill - now - MINUTE, 0)
        with bucket.open("r+b") as file:
            file.write((full_at if wait else full_at + refill).to_bytes(8))
    return wait
