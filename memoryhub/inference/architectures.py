"""BERT and DeBERTa-v3. A graph takes word vectors rather than ids, so that the word table can stay on disk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from memoryhub.inference.vectors import Floats
from memoryhub.inference.weights import Integers

if TYPE_CHECKING:
    from memoryhub.inference.graph import Graph

Config = Mapping[str, Any]

IGNORED = np.float32(-1e9)


@dataclass(frozen=True)
class Architecture:
    build: Callable[["Graph"], str]
    further_inputs: Callable[[Config, Integers], dict[str, NDArray[Any]]]
    """Beyond `words`, for a batch of texts of these lengths."""


def _bert(graph: "Graph") -> str:
    """Gives a vector per token."""
    x = graph.input("words", ["batch", "token", graph.config["hidden_size"]])
    lengths = graph.input("lengths", ["batch"], np.int32)
    # A single text is all of the first token type.
    places = graph.weights["embeddings.position_embeddings.weight"]
    places += graph.weights["embeddings.token_type_embeddings.weight"][0]
    x = graph.op("Add", x, graph.op("Gather", graph.floats(places), graph.input("positions", ["token"], np.int64)))
    x = graph.norm(x, "embeddings")
    for number in range(graph.config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        x = graph.finish_layer(x, graph.attention(x, lengths, f"{layer}.attention.self"), layer)
    return x


def _bert_inputs(_config: Config, lengths: Integers) -> dict[str, NDArray[Any]]:
    return {"lengths": lengths.astype(np.int32), "positions": np.arange(lengths.max())}


def _deberta(graph: "Graph") -> str:
    """Gives logits. Attention adds two terms to BERT's: each word against the other's distance, and the reverse."""
    x = graph.input("words", ["batch", "token", graph.config["hidden_size"]])
    padding = graph.input("padding", ["batch", 1, 1, "token"])
    span = graph.input("span", ["distance"], np.int64)
    distances = graph.input("distances", ["batch", graph.heads, "token", "token"], np.int64)
    opposite_distances = graph.flipped(distances)
    scale = (3 * graph.head_size) ** -0.5

    def by_distance(vectors: str, table: Floats, lookup: str) -> str:
        in_reach = graph.op("Transpose", graph.op("Gather", graph.floats(table), span, axis=1), perm=[0, 2, 1])
        return graph.op("GatherElements", graph.op("MatMul", vectors, in_reach), lookup, axis=3)

    x = graph.norm(x, "embeddings")
    for number in range(graph.config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        query, key, value = (f"{layer}.attention.self.{name}_proj" for name in ("query", "key", "value"))
        queries = graph.by_head(graph.linear(x, query, scale))
        keys, values = (graph.by_head(graph.linear(x, name)) for name in (key, value))
        scores = graph.op(
            "Sum",
            graph.op("MatMul", queries, graph.flipped(keys)),
            by_distance(queries, _projected_distances(graph, key), distances),
            graph.flipped(
                by_distance(keys, _projected_distances(graph, query) * np.float32(scale), opposite_distances)
            ),
            padding,
        )
        attended = graph.heads_joined(graph.op("MatMul", graph.op("Softmax", scores, axis=-1), values))
        if number == graph.config["num_hidden_layers"] - 1:
            # The verdict is read from the first token alone.
            x, attended = (graph.op("Gather", tokens, graph.integers(0), axis=1) for tokens in (x, attended))
        x = graph.finish_layer(x, attended, layer)
    return graph.linear(graph.op("Gelu", graph.linear(x, "pooler.dense")), "classifier")


def _projected_distances(graph: "Graph", projection: str) -> Floats:
    """As [head, distance, head size], since whole rows are quick to gather. It does not depend on the text."""
    weights = graph.weights
    table = weights["encoder.rel_embeddings.weight"]
    centred = table - table.mean(axis=-1, keepdims=True)
    table = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + graph.config["layer_norm_eps"])
    table = table * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
    projected: Floats = table @ weights[f"{projection}.weight"].T + weights[f"{projection}.bias"]
    return projected.reshape(len(table), graph.heads, graph.head_size).transpose(1, 0, 2)


def _deberta_inputs(config: Config, lengths: Integers) -> dict[str, NDArray[Any]]:
    """Near distances are exact, and far ones share buckets on a logarithmic scale."""
    batch, length = len(lengths), lengths.max()
    buckets, exact = config["position_buckets"], config["position_buckets"] // 2
    distances = np.arange(length)[:, None] - np.arange(length)
    share = np.log(np.maximum(abs(distances), exact) / exact) / np.log((config["max_position_embeddings"] - 1) / exact)
    far = np.sign(distances) * (np.ceil(share * (exact - 1)).astype(np.int64) + exact)
    rows = np.clip(np.where(abs(distances) <= exact, distances, far) + buckets, 0, 2 * buckets - 1)
    shape = (batch, config["num_attention_heads"], length, length)
    return {
        "padding": ((np.arange(length) >= lengths[:, None]) * IGNORED)[:, None, None, :],
        "span": np.arange(rows.min(), rows.max() + 1),
        "distances": np.broadcast_to(rows - rows.min(), shape).copy(),
    }


ARCHITECTURES = {
    "bert": Architecture(_bert, _bert_inputs),
    "deberta-v2": Architecture(_deberta, _deberta_inputs),
}
