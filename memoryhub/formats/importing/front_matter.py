"""The YAML at the top of a Markdown file, as flat text values."""

import re
from typing import Any

import yaml

from memoryhub import limits

BLOCK = re.compile(r"\s*---[ \t]*\n(?=[\w-]+:)(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
PAIR = re.compile(r"^[ \t]*([\w-]+):[ \t]+(\S.*)$", re.MULTILINE)


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Its values, and the text with blank lines in its place, so that the lines keep their numbers."""
    found = BLOCK.match(text, 0, limits.FRONT_MATTER_TEXT)
    if not found:
        return {}, text
    return _values(found[1]), "\n" * found[0].count("\n") + text[found.end() :]


def _values(source: str) -> dict[str, str]:
    try:
        # This loader builds nothing but strings, lists and dictionaries, and merges no aliases.
        loaded = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        loaded = None
    if not isinstance(loaded, dict):
        # Agents write colons into values that they do not quote.
        return {name.lower(): value.strip().strip("\"'") for name, value in reversed(PAIR.findall(source))}
    nested = loaded.get("metadata")
    pairs = (nested | loaded if isinstance(nested, dict) else loaded).items()
    return {name.lower(): text for name, value in pairs if (text := _flat(value))}


def _flat(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(item[: limits.LABEL] for item in value[: limits.TAGS] if isinstance(item, str))
    return value if isinstance(value, str) else ""
