"""What every peer is put through, in process. The working folder holds the job, the peer's store and the result."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

LOADED_AT_ONCE = 250


class Store(Protocol):
    def add(self, text: str) -> None: ...
    def load(self, texts: list[str]) -> None:
        """The same as adding each, by a faster route."""

    def search(self, question: str) -> list[str]: ...
    def embed(self, text: str) -> list[float]: ...
    def count(self) -> int: ...


def run_trial(open_store: Callable[[str, str, int], Store]) -> None:
    job = json.loads(Path("job.json").read_text())
    store, texts = open_store(job["model"], job["user"], job["top"]), job["texts"]
    first, last = job["untimed_adds"], min(job["untimed_adds"] + job["timed_adds"], len(texts))
    for text in texts[:first]:
        store.add(text)
    started = time.perf_counter()
    for text in texts[first:last]:
        store.add(text)
    rate = (last - first) / (time.perf_counter() - started)
    for start in range(last, len(texts), LOADED_AT_ONCE):
        store.load(texts[start : start + LOADED_AT_ONCE])

    for question in job["warm_up"]:
        store.search(question)
    seconds, found = [], []
    for question in job["questions"]:
        started = time.perf_counter()
        found.append(store.search(question))
        seconds.append(time.perf_counter() - started)
    result = {"adds_per_second": rate, "seconds": seconds, "found": found}
    Path("result.json").write_text(
        json.dumps(result | {"stored": store.count(), "first_vector": store.embed(texts[0])})
    )
