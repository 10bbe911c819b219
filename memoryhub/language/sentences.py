"""Where sentences end, in English and Chinese."""

import re
from collections.abc import Iterator

_END = re.compile(r"""\n|[。！？][。！？!?」』”）]*+|(?<![.!?])[.!?]++["'”’)]*+(?![!-~])""")
_ABBREVIATION = re.compile(r"(?:\b(?:mr|mrs|ms|dr|prof|st|vs|approx|[a-z]\.[a-z])|(?-i:\b[A-Z])|^\d{1,2})\.$", re.I)
_LONGEST_ABBREVIATION = 8


def sentences_in(text: str) -> Iterator[str]:
    """Joined, they spell the text."""
    start = 0
    for end in _END.finditer(text):
        if end[0] != "." or not _ABBREVIATION.search(text[max(start, end.end() - _LONGEST_ABBREVIATION) : end.end()]):
            yield text[start : end.end()]
            start = end.end()
    yield text[start:]
