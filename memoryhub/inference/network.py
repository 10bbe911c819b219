import hashlib
import json
import math
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
import onnxruntime
from filelock import FileLock
from platformdirs import user_cache_path

from memoryhub.errors import Unavailable
from memoryhub.inference import files
from memoryhub.inference.architectures import ARCHITECTURES
from memoryhub.inference.tokenising import Text, load_tokeniser
from memoryhub.inference.vectors import Floats
from memoryhub.inference.weights import Integers, Weights
from memoryhub.vocabulary import gettext as _

# Raise it when a graph's structure changes, so that cached ones are built again.
GRAPH_VERSION = 4
GRAPH_FILE = "graph.onnx"
# Tokens times the model's width. Larger batches are no faster on a CPU, and take more memory.
NUMBERS_PER_BATCH = 256 * 384
# Each batch reads all the weights, so fewer tokens than this are not split between cores.
FEWEST_TO_SPLIT = 100
MOST_THREADS = 8


class Network:
    """One loaded model. Any number of threads may use it at once."""

    def __init__(self, folder: Path, *, most_tokens: int, adapter: Path | None = None, in_int8: bool = True) -> None:
        self._adapter, self._in_int8 = adapter, in_int8
        try:
            self.config = json.loads((folder / files.CONFIG).read_text(encoding="utf-8"))
            if self.config.get("model_type") not in ARCHITECTURES:
                raise ValueError(_("its type must be one of: %(choices)s") % {"choices": ", ".join(ARCHITECTURES)})
            self._architecture = ARCHITECTURES[self.config["model_type"]]
            self._weights = Weights(folder / files.WEIGHTS, adapter)
            most_tokens = min(most_tokens, self.config["max_position_embeddings"])
            self._tokenise = load_tokeniser(folder / files.TOKENIZER, most_tokens)
            self._session = _session_for(self._graph(folder))
        # onnxruntime's and the tokenizer's errors have no base class of their own.
        except Exception as error:
            message = _("Cannot load the model in %(path)s: %(cause)s")
            raise Unavailable(message % {"path": folder, "cause": error}) from error

    def run(self, inputs: Sequence[Text]) -> list[Floats]:
        """One output per text or pair of texts, in order. An output with a row per token has no padding.

        Each batch runs on one core. Threads that shared one would spin whenever a busy machine kept either waiting.
        """
        ids = [self._tokenise(one) for one in inputs]
        threads = min(_usable_cores(), MOST_THREADS, sum(map(len, ids)) // FEWEST_TO_SPLIT + 1)
        places = list(_by_length(ids, threads=threads, most_tokens=NUMBERS_PER_BATCH // self.config["hidden_size"]))
        batches = [[ids[place] for place in batch] for batch in places]
        if min(threads, len(batches)) <= 1:
            results = list(map(self._run_batch, batches))
        else:
            # With a pool for each call, a recall never queues behind a large write.
            with ThreadPoolExecutor(threads) as pool:
                results = list(pool.map(self._run_batch, batches))
        outputs = dict(zip(chain(*places), chain(*results), strict=True))
        return [outputs[place] for place in range(len(inputs))]

    def _run_batch(self, ids: Sequence[Sequence[int]]) -> list[Floats]:
        lengths = np.array(list(map(len, ids)))
        feed = {
            "words": self._weights.rows("embeddings.word_embeddings.weight", _padded(ids)),
            **self._architecture.further_inputs(self.config, lengths),
        }
        (result,) = self._session.run(None, feed)
        return [output[:length] if output.ndim == 2 else output for output, length in zip(result, lengths, strict=True)]

    def _graph(self, folder: Path) -> Path:
        """Built on first use, then kept in the user's cache folder."""
        source = (folder / files.WEIGHTS).resolve()
        identity = f"{GRAPH_VERSION} {self._in_int8} {source} {source.stat().st_size} {source.stat().st_mtime_ns}"
        if self._adapter:
            identity += digest_of_file(self._adapter)
        cached = user_cache_path("memoryhub", appauthor=False) / hashlib.sha256(identity.encode()).hexdigest()[:16]
        cached.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(cached.with_suffix(".lock")):
            if not cached.exists():
                self._build(cached)
        return cached / GRAPH_FILE

    def _build(self, cached: Path) -> None:
        # Only a build needs the onnx package, which is large.
        from memoryhub.inference.graph import DATA_FILE, Graph

        unfinished = cached.with_suffix(".partial")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        with (unfinished / DATA_FILE).open("wb") as data:
            graph = Graph(self.config, self._weights, data, in_int8=self._in_int8)
            graph.save(self._architecture.build(graph), unfinished / GRAPH_FILE)
        unfinished.rename(cached)


def digest_of_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _session_for(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1
    # It would plan the buffers anew for each shape of batch, and keep every plan.
    options.enable_mem_pattern = False
    # On a CPU, this fused node takes several times as long as the two that it replaces.
    slower = {"SkipLayerNormFusion"}
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _by_length(ids: Sequence[Sequence[int]], *, threads: int, most_tokens: int) -> Iterator[list[int]]:
    """Batches of positions, enough for the threads, with texts of like length together so that little is padding."""
    most_texts = math.ceil(len(ids) / threads)
    batch: list[int] = []
    for place in sorted(range(len(ids)), key=lambda place: len(ids[place])):
        if batch and (len(batch) == most_texts or (len(batch) + 1) * len(ids[place]) > most_tokens):
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch


def _padded(rows: Sequence[Sequence[int]]) -> Integers:
    padded = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for row, ids in zip(padded, rows, strict=True):
        row[: len(ids)] = ids
    return padded
