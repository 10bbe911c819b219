"""What a table is, whichever kind of file holds it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from memoryhub.formats.importing.records import Remark


class Row(NamedTuple):
    number: int
    """Of the line or row on which it begins."""
    cells: list[str]
    """Without white space around them, and with every line ending as a line feed."""
    fault: Remark | None = None
    as_written: list[str] | None = None


@dataclass(frozen=True)
class Table:
    place: str
    rows: Callable[[], Iterator[Row]]
    """Those that are not blank, from the top at each call."""
    has_positions: bool = False
    """In a sheet, a cell beyond the header is no sign that the others have shifted."""

    def place_of(self, row: Row) -> str:
        return f"{self.place}:{row.number}"
