"""A store's keys as addresses, its values as memories, and its filters."""

import json
import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any
from urllib.parse import unquote

from memoryhub import limits
from memoryhub.client.pieces import Piece, cut, has_words, place_of
from memoryhub.client.results import Memory

SCHEME = "langgraph:"
TEXT_FIELDS = ("content", "text", "memory", "data")
ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}

Namespace = tuple[str, ...]


def address_of(namespace: Namespace, key: str = "") -> str:
    """Without a key, the prefix of every address in and below the namespace."""
    return SCHEME + "/".join(step.replace("%", "%25").replace("/", "%2F") for step in (*namespace, key))


def key_at(address: str) -> tuple[Namespace, str]:
    *namespace, key = map(unquote, address.removeprefix(SCHEME).split("/"))
    return tuple(namespace), key


def drafts_for(value: Mapping[str, Any], fields: Sequence[str] = ()) -> list[dict[str, Any]]:
    """The value's sentence is the memory's text if it has one, and otherwise its JSON is."""
    whole = _dumped(dict(value))
    if len(whole) > limits.MEMORY_TEXT:
        return [piece.draft(place) for place, piece in enumerate(cut(whole), 1)]
    rest = json.loads(whole)
    if not (path := _path_to_text(rest, (*fields, *TEXT_FIELDS))):
        return [Piece(whole).draft(1)]
    parent = reduce(operator.getitem, path[:-1], rest)
    text, parent[path[-1]] = parent[path[-1]], None
    # As a string, since PostgreSQL would reorder the keys and rewrite the numbers.
    draft = {"text": text, "metadata": {"place": "1", "field": path, "value": _dumped(rest)}}
    fits = len(_dumped(draft["metadata"]).encode()) < limits.METADATA_BYTES - limits.LABEL
    return [draft if fits else Piece(whole).draft(1)]


def value_of(memories: Sequence[Memory]) -> dict[str, Any]:
    """What a reviewer's edit has left unreadable as JSON comes back as `content`."""
    # Undoing a deletion can leave two values at one key. The one that changed last counts.
    latest = {place_of(memory): memory for memory in sorted(memories, key=lambda memory: memory.updated_at)}
    first, *others = (latest[place] for place in sorted(latest))
    text = "".join(Piece.stored_in(memory).raw for memory in (first, *others))
    with suppress(ValueError, LookupError, TypeError):
        value = json.loads(first.metadata.get("value", text))
        if path := first.metadata.get("field"):
            reduce(operator.getitem, path[:-1], value)[path[-1]] = first.text
        if isinstance(value, dict):
            return value
    return {"content": text}


def _dumped(value: object) -> str:
    # A lone surrogate, which no database holds, becomes a JSON escape.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()


def _path_to_text(value: Mapping[str, Any], fields: Sequence[str]) -> list[str]:
    for name in fields:
        inner = value.get(name)
        if isinstance(inner, str) and has_words(inner) and _is_storable(inner):
            return [name]
        if isinstance(inner, dict) and (path := _path_to_text(inner, fields)):
            return [name, *path]
    return []


def _is_storable(text: str) -> bool:
    return not any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text)


def matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        if any(name.startswith("$") for name in wanted):
            return all(_holds(value, name, operand) for name, operand in wanted.items())
        return isinstance(value, dict) and all(matches(value.get(name), inner) for name, inner in wanted.items())
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(matches, value, wanted))
    return bool(value == wanted)


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in ORDERINGS:
        raise ValueError(f"Unsupported operator: {name}")
    with suppress(TypeError, ValueError):
        value, operand = float(value), float(operand)
    try:
        return ORDERINGS[name](value, operand)
    except TypeError:
        return False
