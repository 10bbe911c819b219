"""One workspace's backlog, embedded and judged by one Celery worker and by two, each on a core of its own.

Two must be 1.7 times as fast, and open the same cards.
"""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import redis

from benchmarks.installations import Database, Installation, count_rows, waiting
from benchmarks.speed.plan import Sizes
from benchmarks.speed.report import Report, progress
from benchmarks.speed.stores import Stores
from tests.crash.servers import Redis
from tests.hub import Hub, eventually

# In the judge's batches, at full scale.
BACKLOG = 6
TWO_OVER_ONE = 1.7
PATIENCE_SECONDS = 900
CARDS = """
SELECT p.id, p.kind, p.status, p.confidence, m.text FROM memoryhub_proposal p
JOIN memoryhub_proposalitem i ON i.proposal_id = p.id JOIN memoryhub_memory m ON m.id = i.memory_id
WHERE p.kind IN ('conflict', 'merge') ORDER BY p.id, m.text
"""


class Outcome(NamedTuple):
    seconds: float
    judged_pairs: int
    cards: list[list[tuple]]

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.judged_pairs:,} pairs judged, {len(self.cards)} cards"


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    if len(cores) < 2:
        report.check(False, "This needs Linux and two cores.")
        return
    one, two = (_work_off(stores, sizes, chosen) for chosen in ([cores[0]], [cores[0], cores[-1]]))
    for name, outcome in {"one worker": one, "two workers": two}.items():
        report.figure(f"{BACKLOG * sizes.scanned:,} new in {sizes.scope:,}, by {name}: {outcome}")
    report.at_least("two workers' speed over one's", one.seconds / two.seconds, TWO_OVER_ONE)
    report.check(bool(one.cards) and one.cards == two.cards, "the cards are the same, and in the same order")
    report.check(one.judged_pairs == two.judged_pairs, "two workers judged no more pairs than one")


def _work_off(stores: Stores, sizes: Sizes, cores: Sequence[int]) -> Outcome:
    """From the moment that warm workers may begin until the queues are empty."""
    with stores.fresh(sizes.scope) as store, store.connect() as database, _hub_with_redis(store) as hub:
        progress(f"Starting workers on cores {cores}.")
        workers = [_start_worker(hub, core) for core in cores]
        eventually(lambda: _listeners(hub) == len(workers), PATIENCE_SECONDS)
        _wait_until_idle(database)
        # Each loads its models and its index. Both runs get the same writes.
        for turn in range(2):
            with _stopped([one for one in workers if one is not workers[turn % len(workers)]]):
                _write(hub, sizes.scope + turn * sizes.warm_up, sizes.warm_up)
                _wait_until_idle(database)
            _wait_until_idle(database)
        before = count_rows(database, "judgement")
        with _stopped(workers):
            _write(hub, sizes.scope + 2 * sizes.warm_up, BACKLOG * sizes.scanned)
        started = time.perf_counter()
        eventually(lambda: not waiting(database), PATIENCE_SECONDS)
        return Outcome(time.perf_counter() - started, count_rows(database, "judgement") - before, _cards(database))


@contextmanager
def _hub_with_redis(store: Installation) -> Iterator[Hub]:
    with (
        Redis() as broker,
        tempfile.TemporaryDirectory(prefix="memoryhub-benchmark-") as logs,
        Hub(Path(logs), **store.settings, MEMORYHUB_REDIS_URL=broker.start().url) as hub,
    ):
        yield hub


def _start_worker(hub: Hub, core: int) -> subprocess.Popen:
    """A child inherits the cores of its parent."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        return hub.start("worker", name=f"worker-{core}")
    finally:
        os.sched_setaffinity(0, allowed)


def _listeners(hub: Hub) -> int:
    with redis.Redis.from_url(hub.env["MEMORYHUB_REDIS_URL"]) as client:
        return len(client.client_list("pubsub"))


@contextmanager
def _stopped(workers: Sequence[subprocess.Popen]) -> Iterator[None]:
    """For idle ones, which hold no lock. Their messages wait in their sockets."""
    for worker in workers:
        worker.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for worker in workers:
            worker.send_signal(signal.SIGCONT)


def _write(hub: Hub, start: int, count: int) -> None:
    hub.run("shell", "--no-imports", "-c", f"from benchmarks.speed.backlog import write; write({start}, {count})")


def _wait_until_idle(database: Database) -> None:
    def is_idle() -> bool:
        return not waiting(database) and not count_rows(database, "job", "finished_at IS NULL")

    eventually(is_idle, PATIENCE_SECONDS)


def _cards(database: Database) -> list[list[tuple]]:
    cards: dict[object, list[tuple]] = {}
    for card, *item in database.execute(CARDS).fetchall():
        cards.setdefault(card, []).append(tuple(item))
    return list(cards.values())
