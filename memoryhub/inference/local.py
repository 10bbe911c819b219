"""The two things that local models do here."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memoryhub.errors import Unavailable
from memoryhub.inference.network import Network
from memoryhub.inference.vectors import Floats, unit_length

ENTAILMENT_LABELS = ("entailment", "neutral", "contradiction")


class Embedder:
    def __init__(self, folder: Path) -> None:
        self._network = Network(folder, most_tokens=128)

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A vector of length one for each text: the mean of its tokens."""
        means = np.array([tokens.mean(axis=0) for tokens in self._network.run(texts)], np.float32)
        return unit_length(means.reshape(len(texts), self._network.config["hidden_size"]))


class Judge:
    def __init__(self, folder: Path) -> None:
        self._network = Network(folder, most_tokens=256)
        columns = {label.lower(): column for label, column in self._network.config.get("label2id", {}).items()}
        if columns.keys() != set(ENTAILMENT_LABELS):
            raise Unavailable(
                f"The model in {folder} is not a judge: its labels must be {', '.join(ENTAILMENT_LABELS)}."
            )
        self._columns = [columns[label] for label in ENTAILMENT_LABELS]

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """For each premise and hypothesis, the probabilities of `ENTAILMENT_LABELS`."""
        logits = np.array(self._network.run(pairs), np.float32).reshape(len(pairs), len(self._columns))
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))[:, self._columns]
        probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
        return probabilities
