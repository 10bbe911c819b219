"""The pieces that transformer encoders share, written out as ONNX."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from memoryhub.inference.vectors import Floats
from memoryhub.inference.weights import Weights, quantised

OPSET, IR_VERSION = 20, 10
RUNTIME_DOMAIN = "com.microsoft"
DATA_FILE = "weights.bin"
# The runtime maps large tensors from the data file, which needs them to start on a page.
PAGE = 65_536


class Graph:
    """Each method adds nodes and returns the name of their result. Large tensors go straight to `data`."""

    def __init__(self, config: Mapping[str, Any], weights: Weights, data: BinaryIO, *, in_int8: bool) -> None:
        self.config, self.weights = config, weights
        self.heads: int = config["num_attention_heads"]
        self.head_size: int = config["hidden_size"] // self.heads
        self._data, self._in_int8 = data, in_int8
        self._rounded: dict[str, tuple[str, str]] = {}
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._tensors: list[TensorProto] = []

    def input(self, name: str, shape: Sequence[str | int], numbers: type[np.generic] = np.float32) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(numbers))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def integers(self, values: int | Sequence[int]) -> str:
        self._tensors.append(numpy_helper.from_array(np.array(values, np.int64), f"tensor_{len(self._tensors)}"))
        return self._tensors[-1].name

    def floats(self, values: Floats) -> str:
        return self._tensor(np.ascontiguousarray(values, np.float32))

    def _tensor(self, values: NDArray[Any]) -> str:
        name = f"tensor_{len(self._tensors)}"
        if values.nbytes < PAGE:
            self._tensors.append(numpy_helper.from_array(values, name))
            return name
        self._data.write(bytes(-self._data.tell() % PAGE))
        kind = helper.np_dtype_to_tensor_dtype(values.dtype)
        tensor = TensorProto(name=name, dims=values.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, value in (("location", DATA_FILE), ("offset", self._data.tell()), ("length", values.nbytes)):
            tensor.external_data.add(key=key, value=str(value))
        self._data.write(values.data)
        self._tensors.append(tensor)
        return name

    def linear(self, x: str, name: str, scale: float = 1.0) -> str:
        weight, bias = (self.weights[f"{name}.{part}"] * np.float32(scale) for part in ("weight", "bias"))
        return self.op("Add", self._product(x, weight), self.floats(bias))

    def _product(self, x: str, weight: Floats) -> str:
        return self._int8_product(x, weight) if self._in_int8 else self.op("MatMul", x, self.floats(weight.T))

    def _int8_product(self, x: str, weight: Floats) -> str:
        """Each token has its own scale. With one for all, a few huge activations would round the rest to nothing."""
        step, zero = self._tensor(np.array(1 / 127, np.float32)), self._tensor(np.array(128, np.uint8))
        if x not in self._rounded:
            peaks = self.op("ReduceMax", self.op("Abs", x), self.integers([-1]))
            self._rounded[x] = self.op("QuantizeLinear", self.op("Div", x, peaks), step, zero), peaks
        (rounded, peaks), (levels, scales) = self._rounded[x], quantised(weight)
        inputs = rounded, self._tensor(np.ascontiguousarray(levels.T)), step, self.floats(scales), zero
        return self.op("Mul", self.op("MatMulIntegerToFloat", *inputs, domain=RUNTIME_DOMAIN), peaks)

    def norm(self, x: str, name: str) -> str:
        gain, bias = (self.floats(self.weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, gain, bias, epsilon=self.config["layer_norm_eps"])

    def by_head(self, x: str) -> str:
        """From [batch, token, hidden] to [batch, head, token, head size]."""
        split = self.op("Reshape", x, self.integers([0, 0, self.heads, self.head_size]))
        return self.op("Transpose", split, perm=[0, 2, 1, 3])

    def heads_joined(self, x: str) -> str:
        """The reverse of `by_head`."""
        by_token = self.op("Transpose", x, perm=[0, 2, 1, 3])
        return self.op("Reshape", by_token, self.integers([0, 0, self.config["hidden_size"]]))

    def flipped(self, x: str) -> str:
        return self.op("Transpose", x, perm=[0, 1, 3, 2])

    def attention(self, x: str, lengths: str, name: str) -> str:
        """Plain self-attention, in the runtime's one node for it. Tokens beyond a text's length are ignored."""
        roles = [f"{name}.{role}" for role in ("query", "key", "value")]
        products = (self._product(x, self.weights[f"{role}.weight"]) for role in roles)
        bias = self.floats(np.concatenate([self.weights[f"{role}.bias"] for role in roles]))
        return self.op("MultiHeadAttention", *products, bias, lengths, num_heads=self.heads, domain=RUNTIME_DOMAIN)

    def finish_layer(self, x: str, attended: str, layer: str) -> str:
        """Everything in a layer after its attention."""
        mixed = self.linear(attended, f"{layer}.attention.output.dense")
        x = self.norm(self.op("Add", mixed, x), f"{layer}.attention.output")
        inner = self.op("Gelu", self.linear(x, f"{layer}.intermediate.dense"))
        return self.norm(self.op("Add", self.linear(inner, f"{layer}.output.dense"), x), f"{layer}.output")

    def save(self, output: str, path: Path) -> None:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", self._inputs, outputs, self._tensors)
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        path.write_bytes(model.SerializeToString())
