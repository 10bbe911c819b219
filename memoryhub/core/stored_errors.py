"""A job has no reader, so it stores its error in English. This finds the message again in the reader's catalogue."""

import gettext
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _

CATALOGUES = Path(__file__).parent.parent / "locale"
PLACEHOLDER = re.compile(r"%\((\w+)\)[sd]")
# These placeholders hold messages, joined by semicolons. The others hold names and numbers, which stay as they are.
NESTED = {"what", "cause", "differences"}
# A shorter message, such as “%(agreed)s of %(counted)s”, would fit a cause by chance.
LEAST_WORDING = 10
# Several messages can fit at each level, so the work multiplies with depth. A cause can quote any file's name.
MOST_NESTING = 5


class Reading(NamedTuple):
    characters_left: int
    text: str


def translated(error: str) -> str:
    """Line by line. What the catalogue lacks stays as it is, such as a cause in the operating system's words."""
    return "\n".join(_best_reading(line).text for line in error.splitlines())


def _best_reading(error: str, depth: int = 0) -> Reading:
    """“Cannot read %(path)s” fits whatever a longer message of its kind does, so the one that leaves least wins."""
    if error and (whole := _(error)) != error:
        return Reading(0, whole)
    if depth == MOST_NESTING:
        return Reading(len(error), error)
    readings = [
        _filled(_(message), found.groupdict(), depth)
        for message, pattern in _patterns(get_language() or "").items()
        if message.endswith(".") == error.endswith(".") and (found := pattern.fullmatch(error))
    ]
    return min(readings, default=Reading(len(error), error))


def _filled(message: str, values: dict[str, str], depth: int) -> Reading:
    left = sum(len(value) for name, value in values.items() if name not in NESTED)
    for name in values.keys() & NESTED:
        parts = [_best_reading(part, depth + 1) for part in values[name].split("; ")]
        left += sum(part.characters_left for part in parts)
        values[name] = "; ".join(part.text for part in parts)
    return Reading(left, PLACEHOLDER.sub(lambda placeholder: values[placeholder[1]], message))


@cache
def _patterns(language: str) -> dict[str, re.Pattern[str]]:
    compiled = gettext.translation("django", CATALOGUES, [to_locale(language)], fallback=True)
    # Plurals are keyed by a tuple, and a context is set off by \x04.
    messages = (key for key in getattr(compiled, "_catalog", ()) if isinstance(key, str) and "\x04" not in key)
    return {
        message: _pattern_of(message)
        for message in messages
        if (names := PLACEHOLDER.findall(message))
        and (NESTED.intersection(names) or len(PLACEHOLDER.sub("", message)) >= LEAST_WORDING)
    }


def _pattern_of(message: str) -> re.Pattern[str]:
    first, *rest = PLACEHOLDER.split(message)
    pattern = re.escape(first)
    for name, words in zip(rest[::2], rest[1::2], strict=True):
        pattern += (f"(?P={name})" if f"(?P<{name}>" in pattern else f"(?P<{name}>.+?)") + re.escape(words)
    return re.compile(pattern)
