"""Workers that run one at a time, on the test's own connection, in an order that a seed decides."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connections


class Interleaving:
    def __init__(self, seed):
        self.random, self._running = random.Random(seed), []
        self._changed, self._current = threading.Condition(), None

    def run(self, *workers):
        shared = connections["default"]
        shared.inc_thread_sharing()
        self._running, self._current = list(range(len(workers))), 0

        def work(number):
            connections["default"] = shared
            self._wait(number)
            try:
                workers[number]()
            finally:
                self._running.remove(number)
                self._pass_on()

        try:
            with ThreadPoolExecutor(len(workers)) as threads:
                list(threads.map(work, range(len(workers))))
        finally:
            shared.dec_thread_sharing()

    def switch(self, *_details):
        """Call it outside transactions, since all share the connection."""
        number = self._current
        self._pass_on()
        self._wait(number)

    def slowed(self, model):
        """Now and then, so slow that the others get through several batches."""

        def call(inputs):
            for _ in range(self.random.choice([0, 1, 40])):
                self.switch()
            return model(inputs)

        return call

    def _pass_on(self):
        with self._changed:
            self._current = self.random.choice(self._running or [None])
            self._changed.notify_all()

    def _wait(self, number):
        with self._changed:
            assert self._changed.wait_for(lambda: self._current == number, timeout=60)
