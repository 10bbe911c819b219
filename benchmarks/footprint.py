"""The resident memory of `serve` and its children while they take in and judge a store. Linux only."""

import argparse
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.year_script import write_script
from tests.hub import Hub

# These make sure that the judge is loaded.
DISPUTE = ["Noor is a vegetarian", "Noor's favourite dinner is steak", "I prefer Traditional Chinese", "我偏好繁體中文"]
TURNS = [{"speaker": "Noor", "text": f"On day {day} we talked about dinner. " * 12} for day in range(60)]


def family_of(pid: int) -> list[int]:
    children = [
        int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
    ]
    return [pid, *(descendant for child in children for descendant in family_of(child))]


def megabytes(pid: int, figure: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(figure)) * 1024 // 10**6


def waiting(hub: Hub) -> int:
    with closing(sqlite3.connect(hub.data / "memoryhub.sqlite3")) as database:
        lines = "awaits_comparison OR awaits_embedding OR awaits_judging"
        return database.execute(f"SELECT count(*) FROM memoryhub_searchentry WHERE {lines}").fetchone()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    options = parser.parse_args()
    texts = [*DISPUTE, *(note.text for day in write_script(options.memories, seed=1) for note in day.written)]
    with tempfile.TemporaryDirectory() as folder, Hub(Path(folder)) as hub:
        hub.env |= {"MEMORYHUB_DATABASE_URL": "", "MEMORYHUB_REDIS_URL": ""}
        hub.run("models", "fetch")
        token, started = hub.serve().token("--agent", "writer"), time.monotonic()
        hub.api(token, "POST", "/conversations", {"turns": TURNS})
        for start in range(0, len(texts), 1000):
            hub.api(
                token, "POST", "/memories/batch", {"items": [{"text": text} for text in texts[start : start + 1000]]}
            )
        left = True
        while left:
            time.sleep(5)
            left = waiting(hub)
            hub.api(
                token, "POST", "/recall", {"query": "What did Noor say about dinner?", "tiers": ["fact", "archive"]}
            )
        processes = family_of(hub.server.pid)
        print(f"{len(texts)} memories embedded and judged in {time.monotonic() - started:.0f} s.")
        for name, figure in (("At the end", "VmRSS"), ("Sum of each process's peak", "VmHWM")):
            sizes = [megabytes(pid, figure) for pid in processes]
            print(f"{name}: {sum(sizes)} MB ({' + '.join(map(str, sizes))})")


if __name__ == "__main__":
    main()
