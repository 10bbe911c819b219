"""A verified backup of 100,000 memories, against `pg_dump` followed by `pg_restore` into an empty database.

Both sides hold the same rows: the memories with their versions, signals, conversations, proposals and audit log. The
store is not indexed, so neither has a search entry or a vector. Of a store in use, the dump would hold those too, and
take longer; a backup never does. Each side writes a compressed file, and loads it into tables with all their indexes
and constraints. Ours also reads every row back to compare digests, and recalls samples. Its scratch tables are
temporary, so PostgreSQL does not log them as it does `pg_restore`'s.

Each runs once, start-up included. A backup on SQLite is compared with the dump of a like store on PostgreSQL, so that
too needs MEMORYHUB_DATABASE_URL. Ours may take at most three times as long, in at most 300 MB.
"""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.installations import Installation, empty_installation
from benchmarks.speed.plan import Sizes
from benchmarks.speed.report import Report, progress
from benchmarks.speed.stores import Stores

MOST_TIMES_AS_LONG = 3
MOST_MEGABYTES = 300


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    server_url = stores.server_url or os.environ.get("MEMORYHUB_DATABASE_URL", "")
    with _filled(stores.server_url, sizes.large_store) as (store, rows):
        ours = store.run("backup", "create", "--json")
        made = json.loads(ours.output)
        report.figure(f"memoryhub, {rows:,} rows: {ours}, a file of {_size_of(Path(made['path']))}")
        report.check(made["verified"] and sum(made["counts"].values()) == rows, "it is verified, and holds every row")
        report.at_most("its peak memory in MB", ours.megabytes, MOST_MEGABYTES)
        if stores.server_url:
            theirs = _dump_and_restore(store, server_url, report)
        elif server_url:
            with _filled(server_url, sizes.large_store) as (twin, _rows):
                theirs = _dump_and_restore(twin, server_url, report)
        else:
            report.figure("not compared with pg_dump: MEMORYHUB_DATABASE_URL names no server")
            return
    report.at_most("our time over pg_dump's and pg_restore's", ours.seconds / theirs, MOST_TIMES_AS_LONG)


@contextmanager
def _filled(server_url: str, memories: int) -> Iterator[tuple[Installation, int]]:
    with empty_installation(server_url) as store:
        progress(f"Filling a store of {memories:,} with history.")
        counts = json.loads(store.call("benchmarks.backups_store", f"fill({memories})"))
        if server_url:
            with store.connect() as database:
                database.execute("VACUUM ANALYZE")
        yield store, sum(counts.values())


def _dump_and_restore(store: Installation, server_url: str, report: Report) -> float:
    path = store.folder / "dump"
    dumping = _seconds_of("pg_dump", "--format=custom", f"--file={path}", store.database_url)
    with empty_installation(server_url) as target, target.connect() as database:
        database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        restoring = _seconds_of("pg_restore", "--exit-on-error", f"--dbname={target.database_url}", str(path))
    report.figure(f"pg_dump: {dumping:.1f} s, a file of {_size_of(path)}; pg_restore: {restoring:.1f} s")
    return dumping + restoring


def _seconds_of(*command: str) -> float:
    started = time.monotonic()
    subprocess.run(command, check=True)
    return time.monotonic() - started


def _size_of(path: Path) -> str:
    return f"{path.stat().st_size / 10**6:.1f} MB"
