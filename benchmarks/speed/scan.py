"""Embedding, comparing and judging the same few new memories, in a small store and in a large one.

A scan of 100 new memories may take at most three times as long in 100,000 as in 10,000.
"""

import time
from typing import NamedTuple

from benchmarks.installations import Installation, count_rows, waiting
from benchmarks.speed.plan import Sizes
from benchmarks.speed.report import Report
from benchmarks.speed.serving import idle_server
from benchmarks.speed.stores import FILLING, Stores
from benchmarks.speed.texts import facts

MOST_GROWTH = 3


class Scan(NamedTuple):
    seconds: float
    judged_pairs: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.judged_pairs} pairs judged"


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    counts = (sizes.small_store, sizes.large_store)
    for way, scan in {"a warm server": _by_warm_server, "`memoryhub scan`, cold": _by_command}.items():
        small, large = scans = [scan(stores.shared(count), sizes) for count in counts]
        for count, one in zip(counts, scans, strict=True):
            report.figure(f"{sizes.scanned} new in {count:,}, by {way}: {one}")
        report.at_most("the large store's time over the small one's", large.seconds / small.seconds, MOST_GROWTH)


def _by_warm_server(store: Installation, sizes: Sizes) -> Scan:
    """From sending the batch until the three lines are empty."""
    texts = [fact.text for fact in facts(_first_unused(sizes), sizes.large_store)]
    with idle_server(store) as server:
        server.client.write(texts[: sizes.warm_up])
        server.wait_until_idle()
        before, started = _judged_pairs(store), time.perf_counter()
        server.client.write(texts[sizes.warm_up :])
        server.wait_until(lambda: not waiting(server.database))
        return Scan(time.perf_counter() - started, _judged_pairs(store) - before)


def _by_command(store: Installation, sizes: Sizes) -> Scan:
    """With no server. It also starts Python, loads the models and the index, and keeps house over the whole store."""
    start, before = _first_unused(sizes), _judged_pairs(store)
    store.call(FILLING, f"write({start + sizes.scanned}, {start})")
    seconds = store.run("scan").seconds
    with store.connect() as database:
        if waiting(database):
            raise SystemExit("`memoryhub scan` left work in line. Can both models be had?")
    return Scan(seconds, _judged_pairs(store) - before)


def _first_unused(sizes: Sizes) -> int:
    """The first fact that neither the large store nor the warm server's turn has used."""
    return sizes.large_store + sizes.warm_up + sizes.scanned


def _judged_pairs(store: Installation) -> int:
    with store.connect() as database:
        return count_rows(database, "judgement")
