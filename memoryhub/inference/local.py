"""What the local models do here."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from memoryhub.inference.network import Network, digest_of_file
from memoryhub.inference.vectors import Floats, unit_length
from memoryhub.language.scripts import fold_characters

ADAPTER = Path(__file__).with_name("judge.safetensors")
READER_ADAPTER = Path(__file__).with_name("reader.safetensors")
QUERY_ADAPTER = Path(__file__).with_name("queries.safetensors")
RERANKER_ADAPTER = Path(__file__).with_name("reranker.safetensors")
MOST_TEXT_TOKENS = 128
MOST_PAIR_TOKENS = 256


class Embedder:
    def __init__(self, folder: Path, adapter: Path | None = None, *, in_int8: bool = True) -> None:
        self._network = Network(folder, most_tokens=MOST_TEXT_TOKENS, adapter=adapter, in_int8=in_int8)

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A vector of length one for each text: the mean of its tokens."""
        means = np.array([tokens.mean(axis=0) for tokens in self._network.run(texts)], np.float32)
        return unit_length(means.reshape(len(texts), self._network.config["hidden_size"]))


class Judge:
    """An entailment model, with an adapter that turns its three outputs into duplicate, distinct and conflict."""

    def __init__(self, folder: Path, adapter: Path = ADAPTER) -> None:
        self._network = Network(folder, most_tokens=MOST_PAIR_TOKENS, adapter=adapter)

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """The logarithms of those three probabilities, for each older and newer text."""
        # It was trained on Simplified characters, which its base reads best.
        folded = [(fold_characters(older), fold_characters(newer)) for older, newer in pairs]
        logits = np.array(self._network.run(folded), np.float64).reshape(len(pairs), 3)
        return (logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).astype(np.float32)


class Reader:
    """The judge's base, with an adapter that turns its three outputs into secret, harmless and planted."""

    def __init__(self, folder: Path, adapter: Path = READER_ADAPTER) -> None:
        self._network = Network(folder, most_tokens=MOST_PAIR_TOKENS, adapter=adapter)

    def __call__(self, texts: Sequence[str]) -> Floats:
        """For each, the odds that it holds a secret, and that it is a planted instruction."""
        logits = self._network.run([fold_characters(text) for text in texts])
        secret, harmless, planted = np.array(logits, np.float32).reshape(len(texts), 3).T
        return np.column_stack([secret - np.logaddexp(harmless, planted), planted - np.logaddexp(harmless, secret)])


class Reranker:
    """The judge's base, with an adapter whose first output says that a text answers a query."""

    def __init__(self, folder: Path) -> None:
        self._network = Network(folder, most_tokens=MOST_TEXT_TOKENS, adapter=RERANKER_ADAPTER)

    def __call__(self, query: str, texts: Sequence[str]) -> Floats:
        """The logarithm of each one's odds."""
        logits = np.array(self._network.run([self.pair(query, text) for text in texts]), np.float32).reshape(-1, 3)
        odds: Floats = logits[:, 0] - np.logaddexp(logits[:, 1], logits[:, 2])
        return odds

    @staticmethod
    def pair(query: str, text: str) -> tuple[str, str]:
        return fold_characters(text), fold_characters(query)


@cache
def adapter_digest() -> str:
    return digest_of_file(ADAPTER)
