"""The peers, each in a virtual environment of its own. The other files here run there, and import nothing of ours."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.speed.answers import Answers, Questions
from benchmarks.speed.plan import CACHE, MODEL, TOP, USER, Sizes
from benchmarks.speed.report import progress
from benchmarks.speed.texts import facts
from benchmarks.speed.vectors import is_ours, vectors_of

EMBEDDING_PINS = ("torch==2.13.0", "sentence-transformers==6.3.0", "transformers==5.27.1")
# sqlite-vec is an extension, and not every Python's own SQLite loads those.
SQLITE_PINS = () if hasattr(sqlite3.Connection, "enable_load_extension") else ("pysqlite3-binary==0.5.4.post2",)
NO_TELEMETRY = {
    "MEM0_TELEMETRY": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}


@dataclass(frozen=True)
class Peer:
    name: str
    package: str
    version: str
    script: str
    further_pins: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True)
class Trial:
    adds_per_second: float
    answers: dict[int, Answers]
    """By the size of the store."""


MEM0 = Peer("mem0", "mem0ai", "2.2.1", "with_mem0.py")
MCP_MEMORY_SERVICE = Peer(
    "mcp-memory-service",
    "mcp-memory-service",
    "12.4.0",
    "with_mcp_memory_service.py",
    ("onnxruntime==1.32.0", "onnx==1.24.0", *SQLITE_PINS),
)
PEERS = (MEM0, MCP_MEMORY_SERVICE)


@cache
def trial_of(peer: Peer, sizes: Sizes) -> Trial:
    """Once in a run, whatever our database."""
    python, texts = _python_of(peer), [fact.text for fact in facts(sizes.large_store)]
    asked = {stored: Questions.about_first(stored, sizes) for stored in sizes.beside_peers}
    # An answer takes about a second there.
    slow = asked[sizes.large_store]
    asked[sizes.large_store] = Questions(slow.warm_up[: sizes.slow_questions // 5], slow.timed[: sizes.slow_questions])
    progress(f"Measuring {peer}.")
    job = {
        "model": MODEL,
        "user": USER,
        "top": TOP,
        "texts": texts,
        "untimed_adds": min(sizes.warm_up, sizes.tiny_store // 2),
        "timed_adds": sizes.peer_adds,
        "rounds": [
            [stored, *([fact.question for fact in part] for part in (questions.warm_up, questions.timed))]
            for stored, questions in asked.items()
        ],
    }
    with tempfile.TemporaryDirectory(prefix="memoryhub-benchmark-") as folder:
        Path(folder, "job.json").write_text(json.dumps(job))
        np.save(Path(folder, "vectors.npy"), vectors_of(texts))
        _run(f"{peer} failed", python, Path(__file__).with_name(peer.script), cwd=folder)
        result = json.loads(Path(folder, "result.json").read_text())
    if not is_ours(texts[0], result["first_vector"]):
        raise SystemExit(f"{peer} did not embed with {MODEL}.")
    if result["stored"] != len(texts):
        raise SystemExit(f"{peer} stored {result['stored']} of {len(texts)} memories.")
    answers = {stored: Answers(asked[stored].timed, *its) for stored, its in zip(asked, result["rounds"], strict=True)}
    return Trial(result["adds_per_second"], answers)


def _python_of(peer: Peer) -> Path:
    folder, pins = CACHE / peer.name, [f"{peer.package}=={peer.version}", *EMBEDDING_PINS, *peer.further_pins]
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not (python.exists() and installed.exists() and installed.read_text().split() == pins):
        progress(f"Installing {peer} into {folder}.")
        _run(f"Cannot make {folder}", sys.executable, "-m", "venv", folder)
        _run(f"Cannot install {peer}", python, "-m", "pip", "install", *pins)
        installed.write_text("\n".join(pins))
    return python


def _run(complaint: str, *command: str | Path, cwd: str | None = None) -> None:
    done = subprocess.run(command, cwd=cwd, env=os.environ | NO_TELEMETRY, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{complaint}:\n{done.stderr[-5000:]}")
