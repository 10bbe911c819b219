"""The pages in a store and in one ten times as large, and a reviewer's decisions in Chromium.

A page may take at most twice as long in the larger store, which has 100,000 memories, with 5,000 open and 5,000 decided
proposals. Those times are the server's, for an admin: the median of three rounds of five. Some things that are not
timed do grow with the store: a process's first search by words, such a search among memories that are not active, and
the indexes by user and by file.

A decision may take at most 50 ms longer than a page that does nothing. See `deciding`.
"""

import json
import statistics
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.installations import Installation, empty_installation
from benchmarks.speed.deciding import time_decisions
from benchmarks.speed.plan import Sizes
from benchmarks.speed.report import Report, progress, spread
from benchmarks.speed.stores import Stores

STORE = "benchmarks.speed.pages_store"
MOST_GROWTH = 2
MOST_EXTRA_MS = 50
ROUNDS = 3


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    with _reviewed_store(stores, sizes.small_store) as smaller:
        with _reviewed_store(stores, sizes.large_store) as larger:
            small, large = _time_pages(smaller, larger)
        for page in small:
            times = f"{large[page]:.0f} ms at {sizes.large_store:,} over {small[page]:.0f} ms at {sizes.small_store:,}"
            report.at_most(f"{page}, {times}", large[page] / small[page], MOST_GROWTH)
        smaller.call(STORE, "settle()")
        report_decisions(smaller, sizes.questions // 4, report)


def report_decisions(store: Installation, count: int, report: Report) -> None:
    inbox, cookie = json.loads(store.call(STORE, "sign_in()"))
    nothing, by_kind = time_decisions(store, inbox, cookie, count)
    decisions = [seconds for times in by_kind.values() for seconds in times]
    report.figure(f"A page that does nothing: {spread(nothing)}")
    report.figure(f"A decision until the next card shows: {spread(decisions)}")
    for kind, times in sorted(by_kind.items()):
        report.figure(f"  {len(times)} of the kind {kind}: {spread(times)}")
    extra = 1000 * (statistics.median(decisions) - statistics.median(nothing))
    report.at_most("the milliseconds between the two medians", extra, MOST_EXTRA_MS)


@contextmanager
def _reviewed_store(stores: Stores, memories: int) -> Iterator[Installation]:
    with empty_installation(stores.server_url) as store:
        progress(f"Filling a reviewed store of {memories:,} on {stores.name}.")
        store.call(STORE, f"fill({memories})")
        yield store


def _time_pages(*stores: Installation) -> list[dict[str, float]]:
    """The stores take turns, so that a slow spell of the machine falls on both."""
    rounds = [[json.loads(store.call(STORE, "time_pages()")) for store in stores] for _ in range(ROUNDS)]
    return [
        {page: statistics.median(times[page] for times in of_one) for page in of_one[0]}
        for of_one in zip(*rounds, strict=True)
    ]
