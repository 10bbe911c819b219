import json
import mmap
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memoryhub.inference.vectors import Floats
from memoryhub.vocabulary import gettext as _

Integers = NDArray[np.int64]

NUMBER_TYPES = {"F32": "<f4", "F16": "<f2"}
# Seven bits, since processors without VNNI add two products in 16 bits and would overflow with eight.
LEVELS = 63


def quantised(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """As small integers, and the scale of each row."""
    scales = np.maximum(abs(matrix).max(axis=1), 1e-12) / LEVELS
    return np.round(matrix / scales[:, None]).astype(np.int8), scales


class Weights:
    """Reads a safetensors file. Its own library keeps the file mapped, and all of it would end up resident."""

    def __init__(self, path: Path, adapter: Path | None = None) -> None:
        """An adapter holds, for some matrices, two thin ones whose product is added. It may replace others."""
        self._adapter = Weights(adapter) if adapter else None
        # Kept open, so that the model goes on working if its folder is cleared.
        self._file = path.open("rb")
        weakref.finalize(self, self._file.close)
        file_size, size = path.stat().st_size, int.from_bytes(self._file.read(8), "little")
        if size > file_size:
            raise ValueError(_("%(name)s is damaged") % {"name": path.name})
        header = json.loads(self._file.read(size))
        self._start = 8 + size
        # A model with a head puts its family's name before the names of the rest.
        self._tensors: dict[str, Any] = {
            name.removeprefix("bert.").removeprefix("deberta."): tensor for name, tensor in header.items()
        }
        ends = [tensor["data_offsets"][1] for tensor in header.values() if "data_offsets" in tensor]
        if self._start + max(ends) > file_size:
            raise ValueError(_("%(name)s is cut short") % {"name": path.name})

    def __getitem__(self, name: str) -> Floats:
        if self._adapter and name in self._adapter._tensors:
            return self._adapter[name]
        values = np.array(self._mapped(name), np.float32)
        if self._adapter and f"{name}.up" in self._adapter._tensors:
            values += self._adapter[f"{name}.up"] @ self._adapter[f"{name}.down"]
        return values

    def rows(self, name: str, wanted: Integers) -> Floats:
        """Rows of a table, in the shape of `wanted`. A multilingual word table is most of a model, and little used."""
        return np.array(self._mapped(name)[wanted], np.float32)

    def _mapped(self, name: str) -> NDArray[Any]:
        """Mapped anew each time, so that the pages which were read do not stay resident."""
        tensor = self._tensors[name]
        offset = self._start + tensor["data_offsets"][0]
        mapped = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.ndarray(tensor["shape"], NUMBER_TYPES[tensor["dtype"]], mapped, offset)
