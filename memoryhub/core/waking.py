"""Tells Celery's workers that a lane has work. A thread does the telling, so that nobody waits for Redis."""

import atexit
import logging
import threading
import time
from collections.abc import Callable

from memoryhub.vocabulary import Lane

logger = logging.getLogger(__name__)

# A burst of writes is told in one message, and worked on in one batch.
GAP_SECONDS = 0.1
# The longest that a command's exit waits for Redis.
EXIT_SECONDS = 3.0


class Waker:
    """A message that cannot be sent is dropped. The clock's next tick finds the job."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._lanes: set[Lane] = set()
        self._is_sending = False
        self._thread: threading.Thread | None = None

    def wake(self, lane: Lane) -> None:
        # Celery is slow to import, and most processes never need it.
        from memoryhub.core.broker import publish

        with self._changed:
            self._lanes.add(lane)
            self._changed.notify_all()
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._keep_sending, args=[publish], daemon=True)
                self._thread.start()

    def flush(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._lanes and not self._is_sending, EXIT_SECONDS)

    def _keep_sending(self, publish: Callable[[Lane], None]) -> None:
        was_sent = True
        while True:
            with self._changed:
                self._is_sending = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._lanes)
                lanes, self._lanes, self._is_sending = self._lanes, set(), True
            try:
                for lane in lanes:
                    publish(lane)
                was_sent = True
            # Kombu wraps only some of the errors of Redis, TLS and sockets.
            except Exception as error:
                if was_sent:
                    logger.warning("Redis is unavailable, so jobs wait: %s", error)
                was_sent = False
            time.sleep(GAP_SECONDS)


waker = Waker()
atexit.register(waker.flush)
