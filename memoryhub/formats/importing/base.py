"""What a format is, and what a person can tell its reader."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

from memoryhub.formats.importing.files import File
from memoryhub.formats.importing.records import Record


class DateOrder(StrEnum):
    DMY = auto()
    MDY = auto()
    YMD = auto()


@dataclass(frozen=True, kw_only=True)
class Options:
    """What is left empty is found from the file."""

    format: str = ""
    encoding: str = ""
    date_order: DateOrder | None = None


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    """As `--format` takes it."""
    label: str
    recognises: Callable[[File], bool]
    read: Callable[[File, Options], Iterator[Record]]
