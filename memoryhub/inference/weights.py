import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memoryhub.inference.vectors import Floats

Integers = NDArray[np.int64]

NUMBER_TYPES = {"F32": "<f4", "F16": "<f2"}


class Weights:
    """Reads a safetensors file. Its own library maps the file, and the whole of it would end up resident."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            if size > path.stat().st_size:
                raise ValueError(f"{path.name} is damaged")
            header = json.loads(file.read(size))
        self._start = 8 + size
        # A model with a head puts its family's name before the names of the rest.
        self._tensors: dict[str, Any] = {
            name.removeprefix("bert.").removeprefix("deberta."): tensor for name, tensor in header.items()
        }
        if (
            max(t["data_offsets"][1] for t in header.values() if "data_offsets" in t) + self._start
            > path.stat().st_size
        ):
            raise ValueError(f"{path.name} is cut short")

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def __getitem__(self, name: str) -> Floats:
        tensor = self._tensors[name]
        offset, count = self._start + tensor["data_offsets"][0], int(np.prod(tensor["shape"]))
        numbers = np.fromfile(self._path, NUMBER_TYPES[tensor["dtype"]], count, offset=offset)
        return numbers.reshape(tensor["shape"]).astype(np.float32, copy=False)

    def rows(self, name: str, wanted: Integers) -> Floats:
        """Rows of a table, in the shape of `wanted`. A multilingual word table is most of a model, and little used."""
        tensor = self._tensors[name]
        number_type, width = np.dtype(NUMBER_TYPES[tensor["dtype"]]), tensor["shape"][1]
        distinct, places = np.unique(wanted, return_inverse=True)
        table = np.empty((len(distinct), width), number_type)
        with self._path.open("rb", buffering=0) as file:
            for row, number in zip(table, distinct.tolist(), strict=True):
                file.seek(self._start + tensor["data_offsets"][0] + number * row.nbytes)
                file.readinto(row.data)
        return table.astype(np.float32, copy=False)[places.reshape(wanted.shape)]
