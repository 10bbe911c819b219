"""Recall in one scope of a million memories, against 100,000.

The last 900,000 have texts of their own, but each a blend of two real vectors, since embedding them would take most of
an hour. The questions are about the first 100,000.
"""

from benchmarks.speed.answers import Questions, ask
from benchmarks.speed.plan import Sizes
from benchmarks.speed.report import Report, progress
from benchmarks.speed.stores import FILLING, Stores, settle

MOST_GROWTH = 3


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    questions = Questions.about_first(sizes.large_store, sizes)
    with stores.fresh(sizes.large_store) as store:
        large = ask(store, questions)
        report.figure(f"memoryhub at {sizes.large_store:,}: {large}")
        progress(f"Growing it to {sizes.crowd:,}.")
        store.call(FILLING, f"grow({sizes.crowd}, {sizes.large_store})")
        settle(store)
        huge = ask(store, questions)
    report.figure(f"memoryhub at {sizes.crowd:,}: {huge}")
    report.at_most("that median over the first", huge.median / large.median, MOST_GROWTH)
