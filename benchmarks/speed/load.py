"""Requests a second from many clients at mixed work, in a store of 10,000, with the jobs running.

16 clients are compared with one that only recalls, and 32 with the release at `RELEASE`, which is taken from git and
fills a store of its own. That release has no trained screening, no reranker and a lighter judge, so it does less for
each request. `soak_clients` has the mix. The clients share the machine with the server.
"""

import io
import statistics
import subprocess
import tarfile
import time
from pathlib import Path

from benchmarks.installations import waiting
from benchmarks.speed.answers import Questions, ask
from benchmarks.speed.plan import CACHE, Sizes
from benchmarks.speed.report import Report, spread
from benchmarks.speed.serving import idle_server
from benchmarks.speed.soak import report_failures, run_clients, warmed_clients
from benchmarks.speed.stores import Stores
from tests.hub import ROOT

RELEASE = "4fd4155"
SOME, MANY = 16, 32
TIMES_ONE_CLIENT, TIMES_THE_RELEASE, MOST_TAIL = 1.5, 4, 4


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    alone = ask(stores.shared(sizes.small_store), Questions.about_first(sizes.small_store, sizes))
    recalls = 1 / statistics.fmean(alone.seconds)
    report.figure(f"one client: {recalls:.0f} recalls a second")
    rate, seconds = under_load(stores, sizes, report, SOME)
    report.at_least("over one client's recalls", rate / recalls, TIMES_ONE_CLIENT)
    tail = statistics.quantiles(seconds, n=100)[-1] / statistics.median(seconds)
    report.at_most("the 99th percentile over the median", tail, MOST_TAIL)

    ours, _seconds = under_load(stores, sizes, report, MANY)
    released, _seconds = under_load(stores, sizes, report, MANY, checkout=_released())
    report.at_least(f"over {RELEASE}'s", ours / released, TIMES_THE_RELEASE)


def under_load(
    stores: Stores, sizes: Sizes, report: Report, count: int, checkout: Path = ROOT
) -> tuple[float, list[float]]:
    """The requests a second, and the seconds that each took."""
    with stores.fresh(sizes.small_store, checkout) as store, idle_server(store) as server:
        clients = warmed_clients(server, sizes, count)
        started = time.monotonic()
        run_clients(server, clients, sizes.load_seconds)
        seconds = [one for client in clients for of_kind in client.ledger.seconds.values() for one in of_kind]
        rate, unjudged = len(seconds) / (time.monotonic() - started), waiting(server.database, ("judging",))
    name = "memoryhub" if checkout == ROOT else RELEASE
    report.figure(f"{name}, {count} clients: {rate:.0f} a second, {spread(seconds)}, slowest {max(seconds):.1f} s")
    report.figure(f"  left waiting for the judge: {unjudged:,}")
    if checkout == ROOT:
        report_failures([client.ledger for client in clients], report)
    return rate, seconds


def _released() -> Path:
    if not (folder := CACHE / RELEASE).exists():
        files = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(files)) as archive:
            archive.extractall(folder.with_suffix(".partial"), filter="data")
        folder.with_suffix(".partial").rename(folder)
    return folder
