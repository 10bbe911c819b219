"""Cuts a text into tokens that stay equal however a word, number or date was spelled."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memoryhub.detect import dates, lexicon
from memoryhub.detect.lexicon import Role
from memoryhub.detect.numerals import NUMBER, read_number
from memoryhub.language.caches import text_cache
from memoryhub.language.scripts import CJK, WORD, fold_in_place, stem


@dataclass(frozen=True, slots=True)
class Token:
    key: str
    """Equal for tokens that mean the same."""
    role: Role
    written: str
    """Its own spelling, folded."""
    start: int
    end: int
    family: str = ""
    """Shared by tokens that compete for one place: two colours, two weekdays, two durations."""
    is_capitalised: bool = False


_BASE_FORMS = {
    form: base for base, *forms in (entry.split(":") for entry in lexicon.IRREGULAR_VERBS.split()) for form in forms
}
_CONTRACTIONS = {"ca": "can", "wo": "will", "sha": "shall", "n't": "not", "has": "have"}
_REGULAR_PAST = re.compile(r"[a-z]+[a-df-z]ed")
_INFLECTION = re.compile(r"(?:.?(?:ed|ing)|[de]|e?s|y|ie[sd])?")


def is_past_form(word: str) -> bool:
    """Whether an English word looks like a past tense or a past participle."""
    return word in _BASE_FORMS or bool(_REGULAR_PAST.fullmatch(word))


@text_cache(20_000)
def lemma(word: str) -> str:
    """Strip inflection only: a full stem would confuse "university" with "universe"."""
    if "-" in word[1:]:
        return "-".join(map(lemma, word.split("-")))
    word = _BASE_FORMS.get(word, word)
    root = stem(word)
    return root if _INFLECTION.fullmatch(word[len(root) :]) else word.removesuffix("s")


def _entries() -> Iterator[tuple[tuple[str, ...], tuple[str, Role, str]]]:
    """Yield each listed spelling, as a run of words or characters, with its key, role and family."""
    opposites = lexicon.OPPOSITES.replace("/", " ")
    groups = [(opposites, Role.WORD, ""), (lexicon.RELATIONS, Role.WORD, "")]
    groups += [(words, role, "") for role, words in lexicon.WORDS.items()]
    groups += [(words, Role.WORD, family) for family, words in lexicon.ALTERNATIVES.items()]
    for words, role, family in groups:
        for entry in words.split():
            spellings = entry.split("|")
            for spelling in spellings:
                yield tuple(spelling.split("_") if spelling.isascii() else spelling), (spellings[0], role, family)


_INFLECTED_ROLES = {Role.VERB, Role.VERB_OF_ONE, Role.VERB_OF_MANY, Role.ATTRIBUTE, Role.ONE_OF_MANY, Role.WORD}
_BY_SPELLING = dict(_entries())
_BY_LEMMA = {
    (lemma(first), *rest): (key, role, family)
    for (first, *rest), (key, role, family) in _BY_SPELLING.items()
    if role in _INFLECTED_ROLES and not is_past_form(first) and not first.endswith("ing")
}
_OPENINGS = {spelling[0] for spelling in _BY_SPELLING | _BY_LEMMA}
_LONGEST_ENTRY = max(map(len, _BY_SPELLING))

_UNITS = {
    name.replace("_", " "): (dimension, size)
    for dimension, units in lexicon.UNITS.items()
    for names, size in units.items()
    for name in names.split()
}
_UNIT = "|".join(sorted(_UNITS, key=len, reverse=True))
_ENDS_HERE = r"(?:(?<![a-z0-9])|(?![a-z0-9_]|[-./:@][a-z0-9]))"
_QUANTITY = re.compile(rf"(?P<sign>[-$€£¥]?)(?P<number>{NUMBER})(?:[ -]?(?P<unit>{_UNIT})s?)?{_ENDS_HERE}")
_WEEKDAY = re.compile(dates.WEEKDAY)
_PLAIN = re.compile(
    rf"""
      (?P<skipped> \s+ | ["“”‘「」『』`。] | (?<=\S)[.!]{{1,9}}(?=\s|$|[{CJK}]) )
    | (?P<comma> [,;、] )
    | (?P<word> can(?=not) | [a-z]+(?=n't) | n't | (?<=\w)'(?:s|m|re|ll)\b
              | [a-z]+(?:-[a-z]+){{0,8}}(?![^\W{CJK}]|[+\#]|[-./:@][^\W{CJK}]) )
    | (?P<code> [-./~]{{0,3}}{WORD}(?:[-./:@_]+{WORD})*[+\#]* | [<>!=]=+ )
    | '
    | (?P<character> . )
    """,
    re.VERBOSE | re.DOTALL,
)


def tokenise(text: str) -> list[Token]:
    """Return a text's tokens. Chinese that the lexicon does not know comes one character at a time."""
    folded = fold_in_place(text)
    pieces: list[Token] = []
    position = 0
    while position < len(folded):
        if found := _time_at(folded, position) or _quantity_at(folded, position):
            pieces.extend(found)
            position = found[-1].end
        elif match := _PLAIN.match(folded, position):
            if match.lastgroup not in {"skipped", None}:
                pieces.append(_plain_token(match, is_capitalised=text[position].isupper()))
            position = match.end()
    return list(_look_up(pieces))


def _time_at(folded: str, position: int) -> list[Token]:
    def token(family: str, value: object, match: re.Match[str]) -> Token:
        return Token(f"{family} {value}", Role.TIME, match[0], *match.span(), family)

    if not dates.OPENING.match(folded, position):
        return []
    if match := dates.date_at(folded, position):
        parts = dates.read_date(match)._asdict()
        return [token(family, value, match) for family, value in parts.items() if value is not None]
    if match := dates.clock_at(folded, position):
        return [token("clock", dates.read_clock(match), match)]
    if match := _WEEKDAY.match(folded, position):
        return [token("weekday", dates.read_weekday(match[0]), match)]
    return []


def _quantity_at(folded: str, position: int) -> list[Token]:
    match = _QUANTITY.match(folded, position)
    if not match or match[0] in {"一", "十"}:  # Alone, these may begin a listed word.
        return []
    sign, number = match["sign"], match["number"]
    family, size = _UNITS.get(match["unit"], ("number", 1))
    # Bare digits stay as written: version 3.10 is not version 3.1.
    is_bare = not match["unit"] and number.replace(".", "").isdecimal()
    value = number if is_bare else f"{(read_number(number) * size).normalize():f}"
    key = f"{sign}{value}" if family == "number" else f"{sign}{value} {family}"
    return [Token(key, Role.NUMBER, match[0], *match.span(), family)]


def _plain_token(match: re.Match[str], *, is_capitalised: bool) -> Token:
    written = _CONTRACTIONS.get(match[0], match[0]) if match.lastgroup == "word" else match[0]
    if written in {"一", "十"}:
        return Token(str(read_number(written)), Role.NUMBER, written, *match.span(), "number")
    role = {"comma": Role.COMMA, "code": Role.CODE}.get(match.lastgroup or "", Role.WORD)
    key = lemma(written) if match.lastgroup == "word" else written
    return Token(key, role, written, *match.span(), is_capitalised=is_capitalised)


def _look_up(pieces: Sequence[Token]) -> Iterator[Token]:
    """Join pieces into the longest entries of the lexicon, and tell names from words."""
    index = 0
    while index < len(pieces):
        token, length = _longest_entry(pieces[index : index + _LONGEST_ENTRY])
        if _is_name(token, is_first=index == 0):
            token = replace(token, role=Role.NAME)
        yield token
        index += length


def _longest_entry(pieces: Sequence[Token]) -> tuple[Token, int]:
    first = pieces[0]
    if first.written not in _OPENINGS and first.key not in _OPENINGS:
        return first, 1
    spelling = tuple(piece.written for piece in pieces)
    for length in range(len(pieces), 0, -1):
        if entry := _BY_SPELLING.get(spelling[:length]) or _BY_LEMMA.get((first.key, *spelling[1:length])):
            key, role, family = entry
            written, end = " ".join(spelling[:length]), pieces[length - 1].end
            return Token(key, role, written, first.start, end, family, first.is_capitalised), length
    return first, 1


def _is_name(token: Token, *, is_first: bool) -> bool:
    if not token.is_capitalised or token.written == "i":
        return False
    if token.written in {"will", "may"}:
        return True
    return not is_first and (token.role is Role.WORD or token.written == "a")
