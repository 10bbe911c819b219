"""An agent writes to a running server throughout a scan, an import, a backup and an erasure. No write may fail.

The store has 100,000 memories. The scan has 100 new ones to judge, and keeps house. The import adds a user's 10,000,
after its safety backup. That user is then erased, which lasts until the backup has been rewritten and SQLite's file has
been scrubbed. The agent writes five times a second, each time for a new user, so that it gives the judge nothing to do.
"""

import json
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http import HTTPStatus
from uuid import uuid4

from benchmarks.installations import Installation
from benchmarks.speed.client import Client
from benchmarks.speed.plan import WORKSPACE, Sizes
from benchmarks.speed.report import Report, spread
from benchmarks.speed.serving import Server, idle_server
from benchmarks.speed.stores import Stores
from benchmarks.speed.texts import facts

LEAVER = "quokka"
PAUSE_SECONDS = 0.2


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    store = stores.shared(sizes.large_store)
    admin_token = store.run("token", "create", "--workspace", WORKSPACE, "--member", "ada", "--role", "admin").output
    texts = [fact.text for fact in facts(sizes.scanned)]
    path = store.folder / "leaver.json"
    path.write_text(json.dumps({"results": [_record(number) for number in range(sizes.small_store)]}))

    with idle_server(store) as server, closing(Client(server.hub.url, admin_token.strip())) as admin:
        server.client.post("/memories/batch", {"items": [{"text": text, "user_id": "scanned"} for text in texts]})
        with _writing_throughout("a scan", server, report):
            store.run("scan")
        with _writing_throughout("an import", server, report):
            imported = json.loads(store.run("import", str(path), "--workspace", WORKSPACE, "--json").output)["created"]
        with _writing_throughout("a backup", server, report):
            store.run("backup", "create")
        with _writing_throughout("an erasure", server, report):
            erased = admin.post("/erasures", {"user_id": LEAVER})["counts"]["memories"]
            unfinished = "kind IN ('scrub', 'rewrite') AND state IN ('queued', 'running')"
            server.wait_until(lambda: not server.count("job", unfinished))

    path.unlink()
    report.check(imported == erased == sizes.small_store, f"{imported:,} were imported, and {erased:,} erased")
    if not store.database_url:
        report.check(not _holds_the_leaver(store), "SQLite's files no longer hold the erased user's name")


def _record(number: int) -> dict[str, str]:
    text = f"The {LEAVER} ordered {number % 97 + 2} boxes of paperbacks in ticket {number}."
    return {"id": f"record-{number}", "memory": text, "user_id": LEAVER}


@contextmanager
def _writing_throughout(job: str, server: Server, report: Report) -> Iterator[None]:
    is_over, started = threading.Event(), time.monotonic()
    with ThreadPoolExecutor() as elsewhere:
        writing = elsewhere.submit(_write_until, is_over, server.client)
        try:
            yield
        finally:
            is_over.set()
    waits, failures = writing.result()
    report.figure(f"{job}, {time.monotonic() - started:.0f} s: {spread(waits)}, longest wait {max(waits):.2f} s")
    report.check(not failures, " ".join([f"{len(failures)} of {len(waits):,} writes failed", *failures[:1]]))


def _write_until(is_over: threading.Event, client: Client) -> tuple[list[float], list[str]]:
    waits, failures = [], []
    while not (waits and is_over.wait(PAUSE_SECONDS)):
        draft = {"text": f"Prefers seat {len(waits)} on the morning ferry.", "user_id": f"visitor-{uuid4().hex[:12]}"}
        started = time.perf_counter()
        status, answer = client.attempt("POST", "/memories", draft)
        waits.append(time.perf_counter() - started)
        if status != HTTPStatus.CREATED:
            failures.append(f"({status}: {answer})")
    return waits, failures


def _holds_the_leaver(store: Installation) -> bool:
    return any(LEAVER.encode() in path.read_bytes() for path in store.folder.glob("memoryhub.sqlite3*"))
