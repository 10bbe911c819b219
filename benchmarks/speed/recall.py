"""Hybrid recall over HTTP in one scope, beside the peers and at ten times the size.

A new server answers 200 different questions, after 30 to warm up. Each has one right answer, and asks for ten results.
The peers' vectors are checked to match ours. At ten times the size, a recall may take at most three times as long.
"""

from benchmarks.speed.answers import Questions, ask
from benchmarks.speed.peers import MCP_MEMORY_SERVICE, MEM0, trial_of
from benchmarks.speed.plan import TOP, Sizes
from benchmarks.speed.report import Report
from benchmarks.speed.stores import Stores, has_pgvector_index, settle

SHARE_OF_PEER = {MEM0: 1 / 3, MCP_MEMORY_SERVICE: 1 / 2}
MOST_GROWTH = 3


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    questions = Questions.about_first(sizes.small_store, sizes)
    small = ask(stores.shared(sizes.small_store), questions)
    report.figure(f"memoryhub at {sizes.small_store:,}: {small}")
    for peer, share in SHARE_OF_PEER.items():
        theirs = trial_of(peer, sizes).answers
        report.figure(f"{peer} at {sizes.small_store:,}: {theirs}")
        report.at_most(f"our median over {peer.name}'s", small.median / theirs.median, share)

    store = stores.shared(sizes.large_store)
    large = {"": ask(store, questions)}
    if has_pgvector_index(store):
        large = {" with pgvector": large[""], " without pgvector": ask(store, questions, MEMORYHUB_PGVECTOR_FROM="0")}
        # Turning it off may have dropped the index, and the store is used again.
        settle(store)
    elif store.database_url:
        report.figure("The large store has no pgvector index.")
    for way, answers in large.items():
        report.figure(f"memoryhub at {sizes.large_store:,}{way}: {answers}")
        report.at_most(f"that median over ours at {sizes.small_store:,}", answers.median / small.median, MOST_GROWTH)
    if len(large) > 1:
        indexed, exact = large.values()
        report.figure(f"Overlap of the two top {TOP}s: {indexed.overlap(exact):.1%}")
