"""The files that an export writes. Each writer takes plain values and yields bytes."""

from enum import StrEnum, auto

WARNING = "This export may hold private content. It holds no credential and grants no permission."


class ExportFormat(StrEnum):
    JSONL = auto()
    CSV = auto()
    MARKDOWN = auto()
    LABELS = auto()
