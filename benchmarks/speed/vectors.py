"""The texts' real vectors, made once and kept between runs."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.speed.plan import CACHE, MODEL
from memoryhub.inference.files import fetch_model, find_model
from memoryhub.inference.local import Embedder
from memoryhub.inference.vectors import Floats

# Ours computes in 8-bit integers, and the peers in floats. Two models are nowhere near this.
SAME_MODEL = 0.99
BATCH = 1000


def vectors_of(texts: Sequence[str]) -> Floats:
    return np.concatenate([_kept(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)])


def _kept(texts: Sequence[str]) -> Floats:
    path = CACHE / "vectors" / f"{hashlib.sha256(json.dumps([MODEL, *texts]).encode()).hexdigest()}.npy"
    if path.exists() and is_ours(texts[0], (vectors := np.load(path))[0]):
        return vectors
    vectors = _embedder()(texts)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(draft := path.with_suffix(f".{os.getpid()}.npy"), vectors)
    draft.replace(path)
    return vectors


def is_ours(text: str, vector: Sequence[float]) -> bool:
    """Whether our embedder, as it is today, gives the text this vector."""
    ours = _embedder()([text])[0]
    return len(vector) == len(ours) and ours @ vector / np.linalg.norm(vector) > SAME_MODEL


def model_folder() -> Path:
    folder = Path(chosen) if (chosen := os.environ.get("MEMORYHUB_MODEL_DIR")) else None
    return find_model(MODEL, folder) or fetch_model(MODEL, folder, lambda _share: None)


@cache
def _embedder() -> Embedder:
    return Embedder(model_folder())
