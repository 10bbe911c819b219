from dataclasses import dataclass
from enum import StrEnum, auto


class Status(StrEnum):
    OK = auto()
    WARNING = auto()
    FAULT = auto()
    SKIPPED = auto()


@dataclass(frozen=True)
class Finding:
    status: Status
    message: str
    remedy: str = ""


def ok(message: str) -> Finding:
    return Finding(Status.OK, message)


def warning(message: str, remedy: str) -> Finding:
    return Finding(Status.WARNING, message, remedy)


def fault(message: str, remedy: str) -> Finding:
    return Finding(Status.FAULT, message, remedy)


def first_line(error: Exception) -> str:
    return next(iter(str(error).splitlines()), type(error).__name__).rstrip(".")
