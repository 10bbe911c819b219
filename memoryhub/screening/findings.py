from dataclasses import dataclass
from enum import StrEnum, auto


class SecretKind(StrEnum):
    API_KEY = auto()
    PRIVATE_KEY = auto()
    JWT = auto()
    AUTHORIZATION = auto()
    URL_CREDENTIALS = auto()
    MEMORYHUB_TOKEN = auto()
    PASSWORD = auto()


@dataclass(frozen=True)
class Secret:
    """Where one lies in a text. It does not hold the value, so that it is safe in a log or a traceback."""

    kind: SecretKind
    start: int
    end: int
