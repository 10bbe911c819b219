"""Vectors in one matrix, searched exactly."""

from uuid import UUID

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

NO_ROW = -1


class Vectors:
    """Rows only append. An item has one for each text it has had, so vectors and entries may arrive in any order."""

    def __init__(self) -> None:
        self._rows: dict[tuple[UUID, str], int] = {}
        self._matrix: Vector = np.empty((0, 0), dtype=np.float32)

    @property
    def matrix(self) -> Vector:
        return self._matrix[: len(self._rows)]

    def fits(self, vector: Vector) -> bool:
        """An endpoint can change its model, and with it the length of its vectors, without a word."""
        return not self._rows or len(vector) == self._matrix.shape[1]

    def row_of(self, item_id: UUID, digest: str) -> int:
        return self._rows.get((item_id, digest), NO_ROW)

    def put(self, item_id: UUID, digest: str, vector: Vector) -> int:
        """Returns the vector's row."""
        if len(self._rows) == len(self._matrix):
            self._grow(len(vector))
        row = self._rows.setdefault((item_id, digest), len(self._rows))
        self._matrix[row] = vector
        return row

    def _grow(self, dimensions: int) -> None:
        larger = np.empty((2 * len(self._rows) + 1, dimensions), dtype=np.float32)
        larger[: len(self._rows)] = self.matrix.reshape(-1, dimensions)
        self._matrix = larger
