"""Compares two memories by rule: a duplicate, a conflict, or neither.

The rules prefer silence to a false alarm. They know few synonyms, and translate only the commonest words.
"""

import re
from collections.abc import Sequence

from memoryhub.detect.claims import Claim, read_claim, read_in_mainland_words
from memoryhub.detect.conflicts import find_conflict
from memoryhub.detect.glossary import ENGLISH_KEYS
from memoryhub.detect.lexicon import Role
from memoryhub.detect.tokens import Token, tokenise
from memoryhub.detect.verdicts import Relation, Rule, Verdict
from memoryhub.language import normalise
from memoryhub.language.scripts import fold_characters

_REWORDED = Verdict(Relation.DUPLICATE, Rule.REWORDED, confidence=0.95)
_TRANSLATED = Verdict(Relation.DUPLICATE, Rule.TRANSLATED, confidence=0.85)
_MAX_CLAIM_LENGTH = 500
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_CONTEXT_OPENERS = frozenset(
    {"in", "for", "when", "if", "while", "during", "在", "如果", "当", "时", "时候", "中", "里"}
)


def compare(a: str, b: str) -> Verdict | None:
    """Return how two texts relate, or None if they are distinct. Scope and context are the caller's to check."""
    if max(len(a), len(b)) <= _MAX_CLAIM_LENGTH:
        return _compare_claims(a, b)
    if fold_characters(normalise(a)) == fold_characters(normalise(b)):
        return _REWORDED
    # A long text is many claims. Two are compared only if they differ in a single sentence.
    sentences = _SENTENCE_END.split(a), _SENTENCE_END.split(b)
    if len(sentences[0]) != len(sentences[1]):
        return None
    differing = [(one, other) for one, other in zip(*sentences, strict=True) if one != other]
    if len(differing) != 1 or max(map(len, differing[0])) > _MAX_CLAIM_LENGTH:
        return None
    return _compare_claims(*differing[0])


def same_context(a: str, b: str) -> bool:
    """Whether two `applies_when` values can hold at once. A blank one applies everywhere."""
    if not a.strip() or not b.strip():
        return True
    return _context(a) == _context(b)


def most_informative(texts: Sequence[str]) -> int:
    """Return the index of the text that a merge should keep: the one that says most, or the first of equals."""
    return max(range(len(texts)), key=lambda index: _information(texts[index]))


def _compare_claims(a: str, b: str) -> Verdict | None:
    first, second = read_claim(a), read_claim(b)
    if _say_the_same(first, second) or _say_the_same(read_in_mainland_words(a), read_in_mainland_words(b)):
        return _REWORDED
    return _TRANSLATED if _is_word_for_word(first, second) else find_conflict(first, second)


def _say_the_same(a: Claim, b: Claim) -> bool:
    if len(a.wording) != len(b.wording) or a.is_past != b.is_past:
        return False
    if not a.wording:
        return normalise(a.text) == normalise(b.text)
    return all(map(_is_same_word, a.wording, b.wording))


def _is_word_for_word(a: Claim, b: Claim) -> bool:
    """Whether an English claim is a Chinese one with each word looked up."""
    if a.text.isascii() == b.text.isascii() or a.is_past != b.is_past:
        return False
    english, chinese = (a, b) if a.text.isascii() else (b, a)
    looked_up = [ENGLISH_KEYS.get(token.key, token.key) for token in chinese.wording]
    return looked_up != [token.key for token in chinese.wording] and looked_up == [t.key for t in english.wording]


def _is_same_word(one: Token, other: Token) -> bool:
    if one.key != other.key:
        return False
    if one.role in {Role.NUMBER, Role.TIME}:
        return True
    # Keys ignore endings, but one cat is not several, and Mann is not Manning.
    shorter, longer = sorted((one.written, other.written), key=len)
    ending = longer[len(shorter) :] if longer.startswith(shorter) else ""
    return ending not in {"s", "es", "e"} and not (ending and one.is_capitalised and other.is_capitalised)


def _context(text: str) -> list[str]:
    # A closing "a" is a label, as in "file a", and not an article.
    label = ["a"] if text.endswith(" a") else []
    keys = [token.key for token in read_in_mainland_words(text).wording if token.key not in _CONTEXT_OPENERS] + label
    # "Deploying to staging" is "staging deploys", but a direction depends on the order.
    return keys if {"from", "从"} & {*keys} else sorted(key for key in keys if key not in {"to", "of"})


def _information(text: str) -> int:
    return len({token.key for token in tokenise(text) if token.role not in {Role.FILLER, Role.COMMA}})


def is_final(verdict: Verdict | None) -> bool:
    """Whether the rules' word is enough. They cannot tell a rival value from one that contains the other."""
    return verdict is not None and verdict.rule != Rule.VALUE
