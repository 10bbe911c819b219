"""Many clients at mixed work: no errors, nothing lost, and no memory held beyond what the growing store explains.

Afterwards every acknowledged version, signal and decision is looked up in the database. Memory counts as flat if, from
the second quarter to the last, it grows by at most 5% and 10 kB for each new version.
"""

import statistics
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import islice
from typing import NamedTuple
from uuid import UUID

from benchmarks.installations import Database, waiting
from benchmarks.speed.client import Client
from benchmarks.speed.plan import USER, WORKSPACE, Sizes
from benchmarks.speed.report import Report, progress, spread
from benchmarks.speed.serving import Server, idle_server
from benchmarks.speed.soak_clients import Ledger, SoakClient
from benchmarks.speed.stores import Stores
from benchmarks.speed.texts import Fact, all_facts

CLIENTS = 32
SAMPLES = 100
# Flat: from the run's second quarter to its last, the median grows by no more than this share, and this much for each
# new version. Both processes index its words and its 1.5 kB vector, in arrays that grow by doubling.
SLACK, MEGABYTES_PER_VERSION = 0.05, 0.01


class Sample(NamedTuple):
    megabytes: float
    versions: float


class Growth(NamedTuple):
    early: Sample
    late: Sample

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "Growth":
        quarter = len(samples) // 4
        spans = (samples[quarter : 2 * quarter], samples[-quarter:])
        return cls(*(Sample(*map(statistics.median, zip(*span, strict=True))) for span in spans))

    @property
    def allowed_megabytes(self) -> float:
        return self.early.megabytes * (1 + SLACK) + MEGABYTES_PER_VERSION * (self.late.versions - self.early.versions)

    @property
    def is_flat(self) -> bool:
        return self.late.megabytes <= self.allowed_megabytes


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    with stores.fresh(sizes.small_store) as store:
        with idle_server(store) as server:
            clients = warmed_clients(server, sizes, CLIENTS)
            progress(f"{CLIENTS} clients for {sizes.soak_seconds} s.")
            started = time.monotonic()
            samples = run_clients(server, clients, sizes.soak_seconds)
            seconds, ledgers = time.monotonic() - started, [client.ledger for client in clients]
            _report_requests(ledgers, seconds, report)
            if any(ledger.server_errors for ledger in ledgers):
                progress(f"The end of the server's log:\n{server.hub.output()[-5000:]}")
            behind = (f"{waiting(server.database, (line,)):,} for {line}" for line in ("embedding", "judging"))
            report.figure(f"Still in line at the end: {', '.join(behind)}")
        with store.connect() as database:
            _report_losses(ledgers, database, report)
    growth = Growth.of(samples)
    report.check(
        growth.is_flat,
        f"memory flat: {growth.early.megabytes:,.0f} MB in the second quarter, {growth.late.megabytes:,.0f} MB in the "
        f"last, peak {max(samples).megabytes:,} MB (target: at most {growth.allowed_megabytes:,.0f} MB in the last, "
        f"which allows {SLACK:.0%}, and {MEGABYTES_PER_VERSION * 1000:.0f} kB for each new version)",
    )


def warmed_clients(server: Server, sizes: Sizes, count: int) -> list[SoakClient]:
    """Half of them share the filled scope, and each of the others has a user of its own."""
    source, lock = all_facts(), threading.Lock()

    def new_fact() -> Fact:
        with lock:
            return next(source)

    stored = list(islice(source, sizes.small_store))
    server.client.write([new_fact().text for _ in range(sizes.warm_up)])
    server.client.recall(stored[0].question)
    server.wait_until_idle()
    tokens = server.token, server.hub.token("--member", "noor", "--role", "reviewer", workspace=WORKSPACE)
    clients = []
    for number in range(count):
        user, known = (USER, stored) if number % 2 else (f"user-{number}", [])
        agent, reviewer = (Client(server.hub.url, token) for token in tokens)
        clients.append(SoakClient(number, agent, reviewer, user, known, new_fact))
    return clients


def run_clients(server: Server, clients: Sequence[SoakClient], seconds: int) -> list[Sample]:
    deadline, samples = time.monotonic() + seconds, []
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(client.work_until, deadline) for client in clients]
        while wait(running, seconds / SAMPLES).not_done:
            samples.append(Sample(server.megabytes, sum(len(client.ledger.versions) for client in clients)))
        for one in running:
            one.result()
    return samples


def _report_requests(ledgers: Sequence[Ledger], seconds: float, report: Report) -> None:
    kinds = sorted({kind for ledger in ledgers for kind in ledger.seconds})
    times = {kind: [one for ledger in ledgers for one in ledger.seconds[kind]] for kind in kinds}
    every = [one for of_kind in times.values() for one in of_kind]
    report.figure(f"{len(every):,} requests in {seconds:.0f} s: {len(every) / seconds:.0f} a second, {spread(every)}")
    for kind, of_kind in times.items():
        report.figure(f"  {kind}: {len(of_kind):,}, {spread(of_kind)}, slowest {max(of_kind):.1f} s")
    report.figure(f"Edits and decisions answered 409, which is no failure: {sum(one.lost_races for one in ledgers)}")
    report_failures(ledgers, report)


def report_failures(ledgers: Sequence[Ledger], report: Report) -> None:
    report.figure(f"Harmless writes that screening refused: {sum(one.screened for one in ledgers)}")
    for name, failures in {
        "5xx answers": Counter(failure for ledger in ledgers for failure in ledger.server_errors),
        "other failures": Counter(failure for ledger in ledgers for failure in ledger.other_failures),
    }.items():
        report.check(not failures, f"{name}: {failures.total()}")
        for failure, count in failures.most_common(3):
            report.figure(f"  {count} of {failure}")


def _report_losses(ledgers: Sequence[Ledger], database: Database, report: Report) -> None:
    """Reads the database itself, after the server has stopped."""
    queries = {
        "versions": """SELECT memory_id, number, v.text FROM memoryhub_version AS v
            JOIN memoryhub_memory AS m ON m.id = memory_id AND m.version >= number""",
        "signals": "SELECT memory_id, source_ref FROM memoryhub_signal",
        "decisions": "SELECT id, status FROM memoryhub_proposal",
    }
    for name, query in queries.items():
        acknowledged = [one for ledger in ledgers for one in getattr(ledger, name)]
        lost = count_losses(acknowledged, database.execute(query))
        outcome = f"{lost} lost of {len(acknowledged):,}" if acknowledged else "none, so nothing was shown"
        report.check(bool(acknowledged) and not lost, f"acknowledged {name}: {outcome}")


def count_losses(acknowledged: Sequence[tuple], rows: Iterable[tuple]) -> int:
    """Each begins with an id. A decision that was acknowledged twice is stored once, so one of the two is lost."""
    stored = {(str(UUID(str(key))), *rest) for key, *rest in rows}
    return len(acknowledged) - len(stored.intersection(acknowledged))
