"""An index's vectors, and the sketches by which the near ones are found without reading them all."""

from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memoryhub.search.arrays import Mask, Scores, Slots

Vector = NDArray[np.float32]

NO_ROW = -1
# So many sketches fit a core's own cache.
SKETCHES_AT_ONCE = 16_384
FARTHEST = np.iinfo(np.uint16).max


class Vectors:
    """Rows only append. An item has one for each text it has had, so vectors and entries may arrive in any order."""

    def __init__(self) -> None:
        self._rows: dict[tuple[UUID, str], int] = {}
        self._matrix: Vector = np.empty((0, 0), dtype=np.float32)

    def __getitem__(self, row: int) -> Vector:
        return np.array(self._matrix[row])

    def fits(self, vector: Vector) -> bool:
        """An endpoint can change its model, and with it the length of its vectors, without a word."""
        return self._matrix.shape[1] in (0, len(vector))

    def row_of(self, item_id: UUID, digest: str) -> int:
        return self._rows.get((item_id, digest), NO_ROW)

    def put(self, item_id: UUID, digest: str, vector: Vector) -> int:
        """Returns the vector's row."""
        row = self._rows.setdefault((item_id, digest), len(self._rows))
        if row == len(self._matrix):
            larger = np.empty((2 * row + 1, len(vector)), dtype=np.float32)
            larger[:row] = self._matrix.reshape(-1, len(vector))
            self._matrix = larger
        self._matrix[row] = vector
        return row

    def cosines(self, vector: Vector, rows: NDArray[np.int32]) -> Scores:
        """NaN for `NO_ROW`."""
        count = len(self._rows)
        if not (count and self.fits(vector)):
            return np.full(len(rows), np.nan, np.float32)
        # A matrix product would wake BLAS's threads, which then spin on the cores that the embedder needs next.
        if 2 * len(rows) < count:
            cosines: Scores = np.vecdot(self._matrix.take(rows, axis=0, mode="clip"), vector)
        else:
            cosines = np.vecdot(self._matrix[:count], vector).take(rows)
        cosines[rows == NO_ROW] = np.nan
        return cosines


class Sketches:
    """For each slot, the signs of its vector's numbers. The more of them two vectors share, the nearer they tend to be.

    A sketch owes nothing to other vectors, so every process finds the same ones, in whatever order it has read them.
    """

    def __init__(self) -> None:
        self._words = np.empty((0, 0), np.uint64)

    def put(self, slot: int, vector: Vector) -> None:
        sketch, room = _bits(vector > 0), self._words.shape[1]
        if slot >= room:
            larger = np.zeros((len(sketch), 2 * slot + 1), np.uint64)
            larger[:, :room] = self._words.reshape(len(sketch), room)
            self._words = larger
        self._words[:, slot] = sketch

    def near(self, vector: Vector, eligible: Mask, count: int) -> Slots:
        """At least so many of the eligible slots, which must be more than that and all have a vector."""
        sketch, sketched = _bits(vector > 0)[:, None], self._words[:, : len(eligible)]
        # Where the vector's own number is small, a sign says little.
        telling = _bits(abs(vector) >= np.median(abs(vector)))[:, None]
        distances = np.full(sketched.shape[1], FARTHEST, np.uint16)
        for start in range(0, len(distances), SKETCHES_AT_ONCE):
            part = slice(start, start + SKETCHES_AT_ONCE)
            differing = sketched[:, part] ^ sketch
            differing &= telling
            np.bitwise_count(differing).sum(axis=0, dtype=np.uint16, out=distances[part])
        distances[~eligible[: len(distances)]] = FARTHEST
        return np.flatnonzero(distances <= np.partition(distances, count)[count])


def _bits(flags: Mask) -> NDArray[np.uint64]:
    packed = np.packbits(flags).tobytes()
    return np.frombuffer(packed + bytes(-len(packed) % 8), np.uint64)
