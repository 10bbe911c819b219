"""BERT and DeBERTa-v3. A graph takes word vectors rather than ids, so that the word table can stay on disk."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from memoryhub.inference.vectors import Floats
from memoryhub.inference.weights import Integers

if TYPE_CHECKING:
    from memoryhub.inference.graph import Graph

Config = Mapping[str, Any]


@dataclass(frozen=True)
class Architecture:
    build: Callable[["Graph"], str]
    further_inputs: Callable[[Config, tuple[int, ...]], dict[str, Integers]]
    """Beyond `words` and `padding`, for a batch of this shape."""


def _common_inputs(graph: "Graph") -> tuple[str, str]:
    words = graph.input("words", ["batch", "token", graph.config["hidden_size"]])
    return words, graph.input("padding", ["batch", 1, 1, "token"])


def _bert(graph: "Graph") -> str:
    """Gives a vector per token."""
    x, padding = _common_inputs(graph)
    for name in ("token_type", "position"):
        table = graph.floats(graph.weights[f"embeddings.{name}_embeddings.weight"])
        x = graph.op("Add", x, graph.op("Gather", table, graph.input(name, ["batch", "token"], integer=True)))
    x = graph.norm(x, "embeddings")
    for number in range(graph.config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        queries = graph.by_head(graph.linear(x, f"{layer}.attention.self.query", graph.head_size**-0.5))
        keys, values = (graph.by_head(graph.linear(x, f"{layer}.attention.self.{name}")) for name in ("key", "value"))
        scores = graph.op("Add", graph.op("MatMul", queries, graph.flipped(keys)), padding)
        x = graph.finish_layer(x, scores, values, layer)
    return x


def _bert_inputs(_config: Config, shape: tuple[int, ...]) -> dict[str, Integers]:
    return {"token_type": np.zeros(shape, np.int64), "position": np.broadcast_to(np.arange(shape[1]), shape).copy()}


def _deberta(graph: "Graph") -> str:
    """Gives logits. Attention adds two terms to BERT's: each word against the other's distance, and the reverse."""
    x, padding = _common_inputs(graph)
    span = graph.input("span", ["distance"], integer=True)
    distances = graph.input("distances", ["batch", graph.heads, "token", "token"], integer=True)
    opposite_distances = graph.flipped(distances)
    scale = (3 * graph.head_size) ** -0.5

    def by_distance(vectors: str, table: Floats, lookup: str) -> str:
        in_reach = graph.op("Gather", graph.floats(table), span, axis=2)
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
        x = graph.finish_layer(x, scores, values, layer)
    first_token = graph.op("Gather", x, graph.integers(0), axis=1)
    return graph.linear(graph.op("Gelu", graph.linear(first_token, "pooler.dense")), "classifier")


def _projected_distances(graph: "Graph", projection: str) -> Floats:
    """As [head, head size, distance]. It does not depend on the text, so it is worked out once."""
    weights = graph.weights
    table = weights["encoder.rel_embeddings.weight"]
    centred = table - table.mean(axis=-1, keepdims=True)
    table = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + graph.config["layer_norm_eps"])
    table = table * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
    projected: Floats = table @ weights[f"{projection}.weight"].T + weights[f"{projection}.bias"]
    return projected.reshape(len(table), graph.heads, graph.head_size).transpose(1, 2, 0)


def _deberta_inputs(config: Config, shape: tuple[int, ...]) -> dict[str, Integers]:
    """Near distances are exact, and far ones share buckets on a logarithmic scale."""
    batch, length = shape
    buckets, exact = config["position_buckets"], config["position_buckets"] // 2
    distances = np.arange(length)[:, None] - np.arange(length)
    share = np.log(np.maximum(abs(distances), exact) / exact) / np.log((config["max_position_embeddings"] - 1) / exact)
    far = np.sign(distances) * (np.ceil(share * (exact - 1)).astype(np.int64) + exact)
    rows = np.clip(np.where(abs(distances) <= exact, distances, far) + buckets, 0, 2 * buckets - 1)
    shape = (batch, config["num_attention_heads"], length, length)
    return {
        "span": np.arange(rows.min(), rows.max() + 1),
        "distances": np.broadcast_to(rows - rows.min(), shape).copy(),
    }


ARCHITECTURES = {
    "bert": Architecture(_bert, _bert_inputs),
    "deberta-v2": Architecture(_deberta, _deberta_inputs),
}
