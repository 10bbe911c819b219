"""Times the command `import` on one large file, then on the same file again, and fails if it misses a target.

If MEMORYHUB_DATABASE_URL is set, it makes and drops a database of its own on that server. Linux only.

The records are short, for 100 users, and a tenth are in Chinese.
"""

import argparse
import csv
import json
import os
import random
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.installations import Installation, Run, empty_installation, waiting

LEAST_PER_SECOND = 1_000
MOST_MEGABYTES = 500

PEOPLE = ("Ingrid", "Bo", "Amara", "Tomás", "Yuki", "Priya", "Olu", "Marek")
DEEDS = ("reviews", "maintains", "asked about", "wants a weekly summary of", "is moving", "wrote the guide to")
THINGS = ("the billing service", "the harbour timetable", "the release checklist", "the supplier list", "the lab rota")


def records(count: int) -> Iterator[dict[str, Any]]:
    """As mem0 has them: for a hundred users, and a tenth in Chinese."""
    pick = random.Random(7).choice
    for number in range(count):
        english = f"{pick(PEOPLE)} {pick(DEEDS)} {pick(THINGS)}, as agreed with {pick(PEOPLE)} in ticket {number}."
        chinese = f"{pick(PEOPLE)}每周五检查第{number}号仓库的发货清单。"
        yield {
            "id": f"record-{number}",
            "memory": english if number % 10 else chinese,
            "user_id": f"user-{number % 100}",
            "created_at": (datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=number)).isoformat(),
        }


def write_file(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".json":
            json.dump({"results": list(records(count))}, file, ensure_ascii=False)
            return
        table = csv.DictWriter(file, fieldnames=list(next(records(1))))
        table.writeheader()
        table.writerows(records(count))


def measure(store: Installation, name: str, *arguments: str, **expected: int) -> Run:
    run = store.run("import", *arguments, "--workspace", "benchmark", "--json")
    report = json.loads(run.output)
    if any(report[outcome] != count for outcome, count in expected.items()):
        sys.exit(f"{name}: expected {expected}.")
    print(f"  {name:10}{run}, load average {os.getloadavg()[0]:.1f}", flush=True)
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--file", choices=["csv", "json"], default="csv", help="A table, or an export of mem0.")
    parser.add_argument("--alone", action="store_true", help="Skip the preview, the second import and the undo.")
    options = parser.parse_args()
    count = options.records
    with empty_installation() as store:
        path = store.folder / f"memories.{options.file}"
        write_file(path, count)
        print(f"{count:,} records, a file of {path.stat().st_size / 10**6:.1f} MB")
        if not options.alone:
            measure(store, "preview", str(path), "--dry-run", created=count)
        run = measure(store, "import", str(path), created=count)
        with store.connect() as database:
            in_line = waiting(database, ("embedding",))
        if not options.alone:
            measure(store, "again", str(path), created=0, skipped=count)
            measure(store, "undo", "--undo", "last", undone=count)

    rate = count / run.seconds
    targets = {
        f"{rate:,.0f} records a second (at least {LEAST_PER_SECOND:,})": rate >= LEAST_PER_SECOND,
        f"{run.megabytes} MB (under {MOST_MEGABYTES})": run.megabytes < MOST_MEGABYTES,
        f"{in_line:,} in line for indexing by meaning (all of them)": in_line == count,
    }
    for target, met in targets.items():
        print("Met:" if met else "Missed:", target)
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
