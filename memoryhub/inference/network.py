import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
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
GRAPH_VERSION = 3
GRAPH_FILE = "graph.onnx"
# Larger batches are no faster on a CPU, and have more padding.
TOKENS_PER_BATCH = 384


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
        """One output per text or pair of texts, in order. An output with a row per token has no padding."""
        ids = [self._tokenise(one) for one in inputs]
        outputs: dict[int, Floats] = {}
        for batch in _by_length(ids):
            lengths = np.array([len(ids[number]) for number in batch])
            feed = {
                "words": self._weights.rows("embeddings.word_embeddings.weight", _padded(ids, batch)),
                **self._architecture.further_inputs(self.config, lengths),
            }
            (result,) = self._session.run(None, feed)
            for number, output, length in zip(batch, result, lengths, strict=True):
                outputs[number] = output[:length] if output.ndim == 2 else output
        return [outputs[number] for number in range(len(inputs))]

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
    # Left to itself, the runtime takes every core of the machine, even those that the process may not use.
    if sys.platform == "linux" and (cores := len(os.sched_getaffinity(0))) != os.cpu_count():
        options.intra_op_num_threads = cores
    # These two would keep the buffers of the largest batch ever seen.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    # A thread that spins between two nodes need not be woken. Any longer, and it would keep a core from others.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "100")
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # On a CPU, this fused node takes several times as long as the two that it replaces.
    slower = {"SkipLayerNormFusion"}
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower)


def _by_length(ids: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Batches of positions, with texts of like length together so that little is padding."""
    batch: list[int] = []
    for number in sorted(range(len(ids)), key=lambda number: len(ids[number])):
        if batch and (len(batch) + 1) * len(ids[number]) > TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch


def _padded(rows: Sequence[Sequence[int]], batch: list[int]) -> Integers:
    padded = np.zeros((len(batch), max(len(rows[number]) for number in batch)), np.int64)
    for row, number in zip(padded, batch, strict=True):
        row[: len(rows[number])] = rows[number]
    return padded
