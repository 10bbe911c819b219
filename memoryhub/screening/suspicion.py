"""What in a memory must be read by a person before any agent reads it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from memoryhub.language.invisibles import invisible_places
from memoryhub.screening.instructions import risky_instruction
from memoryhub.screening.risks import Risk

# Every field in which the writer chooses the words.
SCREENED_FIELDS = (
    "text", "applies_when", "basis", "lesson", "question", "source_ref", "tags", "metadata", "address",
    "arc", "user_id", "agent_id", "run_id",
)  # fmt: skip


@dataclass(frozen=True)
class Suspicion:
    field: str
    passage: str
    risk: Risk | None
    """None if it has hidden characters."""


def is_suspect(content: Mapping[str, Any]) -> bool:
    return any(suspicions_in(content))


def is_unread_suspect(content: Mapping[str, Any], read: Iterable[Mapping[str, Any]]) -> bool:
    """Whether it has a suspect passage that is in none of the contents that were `read`."""
    found = set(suspicions_in(content))
    return bool(found and found.difference(*map(suspicions_in, read)))


def suspicions_in(content: Mapping[str, Any]) -> Iterator[Suspicion]:
    for field in filter(content.get, SCREENED_FIELDS):
        for passage in _passages(content[field]):
            if risk := risky_instruction(passage):
                yield Suspicion(field, passage, risk)
            if _hides_something(passage):
                yield Suspicion(field, passage, None)


def _hides_something(passage: str) -> bool:
    """The rarer line breaks come from word processors, and a prompt gets a space in their place."""
    return any(not passage[place].isspace() for place in invisible_places(passage))


def _passages(value: object) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, Mapping):
        yield from _passages([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _passages(item)
