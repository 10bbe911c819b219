"""Measures speed on SQLite and, if MEMORYHUB_DATABASE_URL is set, on that PostgreSQL server. Fails on a miss."""

import argparse
import os
import platform
import sys
import time

from benchmarks.speed import backups, load, long_jobs, million, pages, recall, scan, scope, soak, workers, writes
from benchmarks.speed.plan import Sizes
from benchmarks.speed.report import Report
from benchmarks.speed.stores import Stores

# Recall comes before scan, which adds to the stores that they share.
PARTS = {
    "recall": recall,
    "load": load,
    "million": million,
    "scan": scan,
    "writes": writes,
    "workers": workers,
    "scope": scope,
    "soak": soak,
    "pages": pages,
    "backups": backups,
    "long_jobs": long_jobs,
}
DATABASES = ("sqlite", "postgresql")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to measure")
    parser.add_argument("--database", choices=DATABASES, help="measure on this one alone")
    parser.add_argument("--scale", type=float, default=1, help="shrink every size and duration: 0.02 is a smoke run")
    options = parser.parse_args()
    if not 0 < options.scale <= 1:
        parser.error("--scale must be above 0, and at most 1.")
    urls = {"sqlite": "", "postgresql": os.environ.get("MEMORYHUB_DATABASE_URL") or None}
    options.urls = [url for name, url in urls.items() if url is not None and options.database in (None, name)]
    if not any(options.urls) and (options.database == "postgresql" or set(options.only) == {"scope"}):
        parser.error("That needs PostgreSQL: name a server in MEMORYHUB_DATABASE_URL.")
    return options


def main() -> None:
    options, report, started = parse_options(), Report(), time.monotonic()
    sizes = Sizes.scaled(options.scale)
    os.environ.pop("MEMORYHUB_REDIS_URL", None)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    if options.scale < 1:
        print(f"Scaled to {options.scale:g}. The targets are meant for the full sizes.")
    for url in options.urls:
        with Stores(url) as stores:
            print(f"\n{stores.describe()}")
            for name, part in PARTS.items():
                if name in options.only and (url or part is not scope):
                    report.begin(f"{name.capitalize()} on {stores.name}")
                    part.measure(stores, sizes, report)
    print(f"\nTargets missed: {len(report.misses)}. The run took {(time.monotonic() - started) / 60:.1f} minutes.")
    for miss in report.misses:
        print(f"  {miss}")
    sys.exit(bool(report.misses))


if __name__ == "__main__":
    main()
