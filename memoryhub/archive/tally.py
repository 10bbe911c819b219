import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

_MODULUS = 1 << 256


@dataclass
class Tally:
    """A table's count and digest. The digest is a sum, so that no engine has to sort, or to sort alike."""

    rows: int = 0
    _sum: int = 0

    @classmethod
    def of(cls, lines: Iterable[bytes]) -> Self:
        tally = cls()
        for line in lines:
            tally.add(line)
        return tally

    def add(self, line: bytes) -> None:
        self.rows += 1
        self._sum += int.from_bytes(hashlib.sha256(line).digest())

    @property
    def digest(self) -> str:
        return f"{self._sum % _MODULUS:064x}"
