"""What every peer is put through, in process. The working folder holds the job, the peer's store and the result."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np

LOADED_AT_ONCE = 1000


class Store(Protocol):
    def add(self, text: str) -> None: ...
    def load(self, texts: list[str], vectors: np.ndarray) -> None:
        """The same as adding each, by a faster route and with the vectors at hand."""

    def search(self, question: str) -> list[str]: ...
    def embed(self, text: str) -> list[float]: ...
    def count(self) -> int: ...


def run_trial(open_store: Callable[[str, str, int], Store]) -> None:
    job = json.loads(Path("job.json").read_text())
    store, texts = open_store(job["model"], job["user"], job["top"]), job["texts"]
    first, last = job["untimed_adds"], min(job["untimed_adds"] + job["timed_adds"], job["rounds"][0][0])
    for text in texts[:first]:
        store.add(text)
    started = time.perf_counter()
    for text in texts[first:last]:
        store.add(text)
    rate = (last - first) / (time.perf_counter() - started)

    vectors, rounds = np.load("vectors.npy"), []
    for stored, warm_up, questions in job["rounds"]:
        for start in range(last, stored, LOADED_AT_ONCE):
            part = slice(start, min(start + LOADED_AT_ONCE, stored))
            store.load(texts[part], vectors[part])
        last = stored
        _answers(store, warm_up)
        rounds.append(_answers(store, questions))
    result = {"adds_per_second": rate, "rounds": rounds}
    Path("result.json").write_text(
        json.dumps(result | {"stored": store.count(), "first_vector": store.embed(texts[0])})
    )


def _answers(store: Store, questions: list[str]) -> tuple[list[float], list[list[str]]]:
    seconds, found = [], []
    for question in questions:
        started = time.perf_counter()
        found.append(store.search(question))
        seconds.append(time.perf_counter() - started)
    return seconds, found
