"""Batch writes into a running server, while its background jobs embed, compare and judge as usual.

5,000 memories go in batches of 1,000. mem0 embeds as it adds, and is timed over 2,000 adds. Ours must be acknowledged
10 times as fast, and embedded 6 times as fast.
"""

import time

from benchmarks.installations import waiting
from benchmarks.speed.peers import MEM0, trial_of
from benchmarks.speed.plan import Sizes
from benchmarks.speed.report import Report
from benchmarks.speed.serving import idle_server
from benchmarks.speed.stores import Stores
from benchmarks.speed.texts import facts

BATCH = 1000
LOOKED_UP = 10
ACKNOWLEDGED_TIMES_MEM0, EMBEDDED_TIMES_MEM0 = 10, 6


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    theirs = trial_of(MEM0, sizes).adds_per_second
    report.figure(f"{MEM0}: {theirs:,.0f} adds a second, embedding included")
    texts = [fact.text for fact in facts(sizes.writes + sizes.warm_up)]
    texts, warm_up = texts[: sizes.writes], texts[sizes.writes :]
    with stores.fresh(0) as store, idle_server(store) as server:
        warm_up = server.client.write(warm_up)
        server.client.recall(warm_up[0])
        server.wait_until_idle()

        live, started = [], time.perf_counter()
        for start in range(0, len(texts), BATCH):
            live += server.client.write(texts[start : start + BATCH])
        acknowledged = len(texts) / (time.perf_counter() - started)
        # These are the last in the embedder's line, so only their keywords can find them.
        found = sum(text in [item["text"] for item in server.client.recall(text)] for text in live[-LOOKED_UP:])
        unembedded = waiting(server.database, ("embedding",))
        indexed = server.count("searchentry", "searchable AND terms > '  '") - len(warm_up)
        server.wait_until(lambda: not waiting(server.database, ("embedding",)))
        embedded = len(live) / (time.perf_counter() - started)
        vectors = server.count("embedding") - len(warm_up)

    report.figure(f"memoryhub, {len(texts):,} memories: {acknowledged:,.0f} a second until acknowledged")
    report.figure(f"screening stopped {len(texts) - len(live):,}")
    report.at_least("over mem0's adds", acknowledged / theirs, ACKNOWLEDGED_TIMES_MEM0)
    report.check(
        found == LOOKED_UP and indexed == len(live),
        f"{indexed:,} have keywords; {found} of the last {LOOKED_UP} recalled while {unembedded:,} had no vector",
    )
    report.figure(f"memoryhub: {embedded:,.0f} a second until embedded")
    report.at_least("over mem0's adds", embedded / theirs, EMBEDDED_TIMES_MEM0)
    report.check(vectors == len(live), f"{vectors:,} have a vector")
