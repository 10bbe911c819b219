"""Compares two memories by rule: a duplicate, a conflict, or neither.

The rules prefer silence to a false alarm. They do not translate, and know few synonyms.
"""

from collections.abc import Sequence

from memoryhub.detect.claims import Claim, read_claim, read_in_mainland_words
from memoryhub.detect.conflicts import find_conflict
from memoryhub.detect.lexicon import Role
from memoryhub.detect.tokens import Token
from memoryhub.detect.verdicts import Relation, Rule, Verdict
from memoryhub.language import normalise

__all__ = ["Relation", "Rule", "Verdict", "compare", "most_informative", "same_context"]

_REWORDED = Verdict(Relation.DUPLICATE, Rule.REWORDED, confidence=0.95)
_CONTEXT_OPENERS = frozenset(
    {"in", "for", "when", "if", "while", "during", "在", "如果", "当", "时", "时候", "中", "里"}
)


def compare(a: str, b: str) -> Verdict | None:
    """Return how two texts relate, or None if they are distinct. Scope and context are the caller's to check."""
    first, second = read_claim(a), read_claim(b)
    if _say_the_same(first, second) or _say_the_same(read_in_mainland_words(a), read_in_mainland_words(b)):
        return _REWORDED
    return find_conflict(first, second)


def same_context(a: str, b: str) -> bool:
    """Whether two `applies_when` values can hold at once. A blank one applies everywhere."""
    if not a.strip() or not b.strip():
        return True
    return _context(a) == _context(b)


def most_informative(texts: Sequence[str]) -> int:
    """Return the index of the text that a merge should keep: the one that says most, or the first of equals."""
    return max(range(len(texts)), key=lambda index: len({token.key for token in read_claim(texts[index]).wording}))


def _say_the_same(a: Claim, b: Claim) -> bool:
    if len(a.wording) != len(b.wording) or a.is_past != b.is_past:
        return False
    if not a.wording:
        return normalise(a.text) == normalise(b.text)
    pairs = list(zip(a.wording, b.wording, strict=True))
    if any(one.key != other.key for one, other in pairs):
        return False
    # In a name or a closing value, one letter can be the whole point: Williams, or a table called "users".
    exact = [(one, other) for one, other in pairs if one.is_capitalised and other.is_capitalised] + pairs[-1:]
    return not any(_differ_in_ending(one, other) for one, other in exact)


def _differ_in_ending(one: Token, other: Token) -> bool:
    is_word = one.role not in {Role.NUMBER, Role.TIME} and one.written.isascii()
    shorter, longer = sorted((one.written, other.written), key=len)
    return is_word and longer.removeprefix(shorter) in {"s", "es", "e", "d", "ed", "ing"}


def _context(text: str) -> list[str]:
    # A closing "a" is a label, as in "file a", and not an article.
    label = ["a"] if text.endswith(" a") else []
    return [token.key for token in read_in_mainland_words(text).wording if token.key not in _CONTEXT_OPENERS] + label
