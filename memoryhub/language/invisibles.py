"""Finds the characters that a model reads and a person does not see, or that change the order in which they read."""

import re

# Controls, format characters, fillers and variation selectors. Tabs, line breaks and spaces that have a width are fine.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200a-\u200f"
    "\u2028-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U00013430-\U0001343f"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_PICTOGRAPH = (
    "[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf\u2934\u2935\u2b05-\u2b55"
    "\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
# Arabic and the scripts of India spell with joiners.
_JOINING_LETTER = "[\u0620-\u06d3\u0900-\u0dff]"
_TAG_OFFSET = 0xE0000
# Any other run of tags after a black flag shows as the same flag, and can spell anything.
_FLAGS = "|".join("".join(chr(_TAG_OFFSET + ord(letter)) for letter in code) for code in ("gbeng", "gbsct", "gbwls"))
_AT_WORK = re.compile(
    f"\U0001f3f4(?:{_FLAGS})\U000e007f"
    "|[0-9#*]\ufe0f\u20e3"
    f"|{_PICTOGRAPH}[\ufe0e\ufe0f]?(?:\u200d{_PICTOGRAPH}\ufe0f?)*"
    f"|{_JOINING_LETTER}[\u200c\u200d](?={_JOINING_LETTER})"
)


def invisible_places(text: str) -> set[int]:
    """Leaves out those that hold an emoji or a word together."""
    places = {found.start() for found in _INVISIBLE.finditer(text)}
    if places:
        for found in _AT_WORK.finditer(text):
            places.difference_update(range(*found.span()))
    return places


def without_invisibles(text: str) -> str:
    places = invisible_places(text)
    return "".join(character for place, character in enumerate(text) if place not in places) if places else text


def spelled_by_tags(run: str) -> str:
    """Tag characters mirror ASCII. Empty if the run has anything else."""
    codes = [ord(character) - _TAG_OFFSET for character in run]
    return "".join(map(chr, codes)) if all(ord(" ") <= code <= ord("~") for code in codes) else ""
