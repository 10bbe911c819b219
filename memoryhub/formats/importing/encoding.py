"""Which encoding a file is in, and what becomes of bytes that do not fit it."""

import codecs
import re
from collections.abc import Callable
from functools import lru_cache
from typing import IO

from charset_normalizer import from_bytes

# Stands for bytes that cannot be decoded. The noncharacter tells it from a replacement mark that a text really holds.
DAMAGE = "\ufffd\ufdd0"
MARK_DAMAGE = "memoryhub.mark_damage"
codecs.register_error(MARK_DAMAGE, lambda error: (DAMAGE, getattr(error, "end", 0)))

SAMPLE_BYTES = 32_768
# UTF-32's little-endian mark begins with UTF-16's.
MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
UTF_16 = ("utf-16-le", "utf-16-be")
PLAUSIBLE, CERTAIN = 0.6, 0.9

BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")
SIGNS = re.compile("[\u3000-\u3011\uff01-\uff5e\U0001f300-\U0001faff]")  # Chinese punctuation, and emoji
WESTERN = re.compile(r"[À-ÿŒœŠšŽžŸ‘’‚“”„–—…•€£¥§©®™°±«»¿¡·µ²³½ºª\xa0]{1,3}")


def encoding_of(stream: IO[bytes], *, stated: str = "") -> str:
    """A byte order mark outranks what is stated, since one choice serves a whole folder."""
    start = stream.read(SAMPLE_BYTES)
    if marked := next((name for mark, name in MARKS.items() if start.startswith(mark)), None):
        return marked
    if stated:
        name = codecs.lookup(stated).name
        return {"utf-16": _utf_16(start) or "utf-16-le", "utf-32": "utf-32-le", "big5": "cp950"}.get(name, name)
    if wide := _utf_16(start):
        return wide
    return encoding_of_lines(_lines_beyond_ascii(start, stream))


def encoding_of_lines(lines: list[bytes]) -> str:
    return "utf-8" if _is_utf_8(lines) else _code_page(lines)


def _utf_16(start: bytes) -> str | None:
    # Without a single NUL, only Chinese that is one line long can be UTF-16.
    if b"\0" not in start and (_is_utf_8([start]) or _likeliest(start)[0] > PLAUSIBLE):
        return None

    def share(name: str) -> float:
        text = start.decode(name, "replace")
        narrow = sum(one < "\u0530" and (one.isprintable() or one.isspace()) for one in text)
        return (narrow + _chinese(text) * sum(one >= "\u0530" for one in text)) / len(text)

    best = max(UTF_16, key=share)
    return best if share(best) > PLAUSIBLE and not _has_a_stray_nul(start) else None


def _has_a_stray_nul(start: bytes) -> bool:
    """In UTF-16 every line feed has a NUL beside it."""
    return 0 < start.count(b"\0") < start.count(b"\n") / 2


def _lines_beyond_ascii(start: bytes, stream: IO[bytes]) -> list[bytes]:
    """The first lines that tell one encoding from another, however far into the file they are."""
    lines: list[bytes] = []
    chunk = start
    while chunk and sum(map(len, lines)) < SAMPLE_BYTES:
        chunk += stream.readline(SAMPLE_BYTES)
        if not chunk.isascii():
            lines += [line for line in chunk.splitlines() if not line.isascii()]
        chunk = stream.read(SAMPLE_BYTES)
    return lines


def _is_utf_8(lines: list[bytes]) -> bool:
    """Other encodings are seldom valid UTF-8 by chance, so a few bad bytes are damage."""
    texts = [line.decode("utf-8", MARK_DAMAGE) for line in lines]
    whole = "".join(texts)
    bad = whole.count(DAMAGE)
    if bad and any(_chinese(b"\n".join(lines).decode(name, "replace")) > CERTAIN for name in ("gb18030", "cp950")):
        return False
    good = sum(map(len, BEYOND_ASCII.findall(whole.replace(DAMAGE, ""))))
    return good > 2 * bad or 2 * sum(DAMAGE in text for text in texts) <= len(texts)


def _code_page(lines: list[bytes]) -> str:
    sample = b"\n".join(lines)
    plausibility, name = _likeliest(sample)
    if plausibility > PLAUSIBLE:
        return name
    enough_to_judge = sum(byte > 127 for byte in sample) >= 32
    found = from_bytes(sample).best() if enough_to_judge else None
    return found.encoding if found else name if plausibility else "utf-8"


def _likeliest(sample: bytes) -> tuple[float, str]:
    """charset-normalizer takes short GB18030 for Big5, so the usual three are judged by their characters first."""
    judges: dict[str, Callable[[str], float]] = {"gb18030": _chinese, "cp950": _chinese, "cp1252": _western}
    scores = [(judge(sample.decode(name, "replace")), name) for name, judge in judges.items()]
    return max(scores, key=lambda score: score[0])


def _chinese(text: str) -> float:
    """The share of everyday characters. One that stands alone in a Latin word is more likely an accented letter."""
    total = everyday = 0.0
    for run in BEYOND_ASCII.finditer(text):
        neighbours = text[run.start() - 1 : run.start()] + text[run.end() : run.end() + 1]
        in_a_word = len(run[0]) == 1 and "\u4e00" <= run[0] <= "\u9fff" and any(map(str.isalpha, neighbours))
        total += len(run[0])
        everyday += sum(map(_is_everyday, run[0])) / (2 if in_a_word else 1)
    return everyday / total if total else 0


@lru_cache(maxsize=8192)
def _is_everyday(character: str) -> bool:
    """Both standards put their commonest characters in a first level."""
    return (
        b"\xb0\xa1" <= character.encode("gb2312", "ignore") <= b"\xd7\xf9"
        or b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"
        or bool(SIGNS.match(character) or WESTERN.match(character))
    )


def _western(text: str) -> float:
    runs = BEYOND_ASCII.findall(text)
    return sum(len(run) for run in runs if WESTERN.fullmatch(run)) / sum(map(len, runs)) if runs else 0
