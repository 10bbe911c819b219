"""Times a backup with its verification against Django's `dumpdata` and `loaddata`, and fails if it misses a target.

If MEMORYHUB_DATABASE_URL is set, it makes and drops databases of its own on that server. Linux only.

Each command runs once, in a process of its own, start-up included. The dump is JSON Lines of the same tables. Ten times
the data may take at most 12 times as long. `--alone` times only the backups.
"""

import argparse
import json
import os
import sys
from pathlib import Path

from benchmarks.installations import Installation, Run, empty_installation

TIMES_AS_FAST = 3
MOST_MEGABYTES = 300
MOST_GROWTH = 12


def measure(memories: int, *, compare: bool) -> tuple[Run, float | None]:
    """The backup, and the seconds that `dumpdata` and `loaddata` took together."""
    with empty_installation() as store:
        counts = json.loads(store.call("benchmarks.backups_store", f"fill({memories})"))
        rows = sum(counts.values())
        print(f"{memories:,} memories, {rows:,} rows")
        theirs = dump_and_load(store, models=list(counts), rows=rows) if compare else None
        backup = store.run("backup", "create", "--json")
        made = json.loads(backup.output)
        if not made["verified"] or sum(made["counts"].values()) != rows:
            sys.exit("The backup does not hold every row.")
        report("backup create", backup, Path(made["path"]))
    return backup, theirs


def dump_and_load(store: Installation, *, models: list[str], rows: int) -> float:
    path = store.folder / "dump.jsonl"
    dump = store.run("dumpdata", *models, "--format", "jsonl", "--output", str(path))
    report("dumpdata", dump, path)
    with empty_installation() as elsewhere:
        load = elsewhere.run("loaddata", str(path))
    if f"Installed {rows} " not in load.output:
        sys.exit("loaddata did not load every row.")
    report("loaddata", load, path)
    return dump.seconds + load.seconds


def report(name: str, run: Run, file: Path) -> None:
    size = file.stat().st_size / 10**6
    print(f"  {name:14}{run}, a file of {size:.1f} MB, load average {os.getloadavg()[0]:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000, help="The larger store; the smaller has a tenth.")
    parser.add_argument("--alone", action="store_true", help="Skip dumpdata and loaddata, which take minutes.")
    options = parser.parse_args()
    small, _ = measure(options.memories // 10, compare=not options.alone)
    large, theirs = measure(options.memories, compare=not options.alone)

    growth = large.seconds / small.seconds
    targets = {
        f"{large.megabytes} MB (under {MOST_MEGABYTES})": large.megabytes < MOST_MEGABYTES,
        f"{growth:.1f} times as long for ten times the data (at most {MOST_GROWTH})": growth <= MOST_GROWTH,
    }
    if theirs:
        lead = theirs / large.seconds
        targets[f"{lead:.1f} times as fast (at least {TIMES_AS_FAST})"] = lead >= TIMES_AS_FAST
    for target, met in targets.items():
        print("Met:" if met else "Missed:", target)
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
