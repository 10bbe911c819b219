"""A loose reading of a memory, for comparing texts that are worded differently: who, which attribute, what of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from memoryhub.detect import lexicon
from memoryhub.detect.attributes import Attribute, find_attribute
from memoryhub.detect.claims import VERBS, Claim, is_denied, is_inflected, read_claim
from memoryhub.detect.glossary import ENGLISH_KEYS
from memoryhub.detect.lexicon import Role
from memoryhub.detect.tokens import Token, lemma
from memoryhub.language import stop_words
from memoryhub.language.caches import text_cache
from memoryhub.language.scripts import HAN, fold_in_place

FIGURES = frozenset({Role.NUMBER, Role.TIME})
PROPER = frozenset({Role.NAME, Role.CODE})

_NOUNS = PROPER | {Role.WORD, Role.ATTRIBUTE, Role.ONE_OF_MANY, Role.SOLE}
_GLUE = frozenset({Role.PREPOSITION, Role.CONJUNCTION})
_COPULAS = frozenset({Role.BE, Role.LINK, Role.MODAL, Role.BECOME})
_CLAUSE_ENDS = frozenset({Role.CONJUNCTION, Role.COMMA, Role.INSTEAD})
_PRONOUNS = frozenset({"i", "we", "he", "she", "they"})
_EMPTY_WORDS = stop_words.ENGLISH | stop_words.CHINESE_CHARACTERS | lexicon.INDEFINITES
# In a longer predicate, "nurse" may be anyone's occupation.
_MAX_BARE_VALUE = 4
# "Revenue in the first quarter was": how far a subject's qualifier may run.
_MAX_QUALIFIER = 3
# With no verb to go by, the subject is taken to be a short name.
_CHINESE_NAME_LENGTH = 2
_HAN = re.compile(f"[{HAN}]")
_INDEFINITE = re.compile(r"(?:an?|some|someone|somebody|several) ", re.IGNORECASE)
_IS_THE = re.compile(r"is (?:now )?(?:the|our|my) ")


@dataclass(frozen=True, slots=True)
class Outline:
    claim: Claim
    subject: tuple[Token, ...]
    """Empty if it is the speaker, or if the text is an order."""
    opener: Token | None
    """What follows the subject."""
    attribute: Attribute | None
    value: tuple[Token, ...]
    """The telling words that name neither the subject nor the attribute."""
    is_denial: bool
    """Whether its first clause denies something."""
    denied: tuple[Token, ...]
    """The part of `value` that is in that clause, if so."""
    retracted: tuple[Token, ...]
    """The value that it says is wrong, as in ", not Monday"."""
    labels: Mapping[str, str]
    """The numbers that only say which one is meant, by their noun: "ticket 7"."""
    keys: frozenset[str]
    is_chinese: bool

    @property
    def words(self) -> tuple[Token, ...]:
        return self.subject + self.value

    @property
    def verb(self) -> Token | None:
        """The main verb, if it is a listed one."""
        return next((token for token in self.value[:1] if token.role in VERBS), None)

    @property
    def names_a_holder(self) -> bool:
        """Whether it says who has a role that only one can have: "Ann is the chair"."""
        return bool(self.opener and _IS_THE.match(self.claim.text, self.opener.start))

    @property
    def is_about_anyone(self) -> bool:
        """Whether its subject singles nobody out: "a man", "some dogs"."""
        return bool(_INDEFINITE.match(self.claim.text))

    def lacks(self, tokens: Sequence[Token]) -> list[Token]:
        """Return those of another text's words that are nowhere in this one."""
        return [token for token in tokens if key_of(token) not in self.keys]

    def counted_by(self, number: Token) -> str:
        """Return the key of what one of its numbers counts, if anything."""
        following = (t for t in self.value if t.start >= number.end and t.key not in lexicon.MEASURE_WORDS)
        return next(map(key_of, following), "")

    def prepositions_amid(self, words: Sequence[Token]) -> set[str]:
        """Return the prepositions that have one of these words directly on either side, the main verb aside."""
        tokens = [token for token in self.claim.tokens if token.role in _GLUE or _is_telling(token)]
        nouns = [word for word in words if not self._is_main_verb(word)]
        triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
        keys = {t.key for before, t, after in triples if t.role is Role.PREPOSITION and {before, after} <= {*nouns}}
        return {"for" if key == "as" else key for key in keys}  # Both give a purpose.

    def _is_main_verb(self, word: Token) -> bool:
        return word == self.value[0] and (word.role in VERBS or is_inflected(word))


def key_of(token: Token) -> str:
    """Return the key by which outlines are compared: here, to love is to like, and 喜欢 is too."""
    return _common_key(token.key)


@text_cache(20_000)
def _common_key(key: str) -> str:
    english = ENGLISH_KEYS.get(key, key)
    milder = lexicon.MILDER.get(english, english)
    # After "called" a name keeps its ending, and elsewhere it does not.
    return lemma(milder) if milder.isalpha() else milder


@text_cache(2048)
def read_outline(text: str) -> Outline:
    """Outline a text. Results are cached, since one memory is compared with many."""
    claim = read_claim(text)
    attribute, mention = find_attribute(fold_in_place(text))
    is_chinese = bool(_HAN.search(text))
    length = _chinese_subject_length(claim.tokens, mention) if is_chinese else _english_subject_length(claim.tokens)
    predicate = claim.tokens[length:]
    subject_end = predicate[0].start if predicate else len(text)
    words = [token for token in claim.content if _is_telling(token) and token.start not in mention]
    value = tuple(token for token in words if token.start >= subject_end)
    clause = list(takewhile(lambda token: token.role not in _CLAUSE_ENDS, predicate))
    is_denial = is_denied(clause)
    return Outline(
        claim=claim,
        subject=tuple(token for token in words if token.start < subject_end),
        opener=predicate[0] if predicate else None,
        attribute=attribute or _implied_attribute(value),
        value=value,
        is_denial=is_denial,
        denied=tuple(t for t in value if is_denial and t.end <= clause[-1].end),
        retracted=tuple(filter(_is_telling, claim.retracted)),
        labels=dict(_labels(claim.tokens)),
        keys=frozenset(map(key_of, claim.content)),
        is_chinese=is_chinese,
    )


def _is_telling(token: Token) -> bool:
    return token.role not in _GLUE and (token.role in VERBS | {Role.NAME} or token.written not in _EMPTY_WORDS)


def _implied_attribute(value: Sequence[Token]) -> Attribute | None:
    """Recognise "is a nurse" and 是个博士, where the value alone says which attribute is meant."""
    if not 0 < len(value) <= _MAX_BARE_VALUE or (value[0].role in VERBS and value[0].key != "有"):
        return None
    families = {token.family for token in value}
    if "degree" in families:
        return Attribute.EDUCATION
    return Attribute.OCCUPATION if "occupation" in families and value[0].role not in VERBS else None


def _labels(tokens: Sequence[Token]) -> Iterator[tuple[str, str]]:
    for index, number in enumerate(tokens[1:], start=1):
        noun = tokens[index - 1]
        counts = any(t.role is Role.WORD for t in tokens[index + 1 : index + 2]) and noun.key not in {"第", "#"}
        is_noun = noun.role in {Role.WORD, Role.ONE_OF_MANY} and not is_inflected(noun)
        if number.family == "number" and number.written.isdecimal() and is_noun and not counts:
            yield noun.key, number.key


def _english_subject_length(tokens: Sequence[Token]) -> int:
    for index, token in enumerate(tokens):
        if index and tokens[index - 1].written in _PRONOUNS:
            return index
        if token.role in VERBS or (index and is_inflected(token)):
            is_no_order = index == 0 and token.written.endswith(("s", "ing"))
            is_noun = is_no_order or any(
                t.role in _COPULAS and t.written != "being" for t in tokens[index + 1 : index + 2]
            )
            if not is_noun:
                return index
        elif token.role not in _NOUNS | FIGURES and token.key not in {"of", "and"}:
            return index + (_qualifier_length(tokens[index:]) if index else 0)
    return min(len(tokens), 1)


def _qualifier_length(tokens: Sequence[Token]) -> int:
    """Measure the "on Monday" of "the meeting on Monday is"."""
    nouns = list(takewhile(lambda token: token.role in _NOUNS | FIGURES, tokens[1 : 1 + _MAX_QUALIFIER]))
    end = 1 + len(nouns)
    is_before_copula = end < len(tokens) and tokens[end].role in _COPULAS
    return end if tokens[0].role is Role.PREPOSITION and is_before_copula else 0


def _chinese_subject_length(tokens: Sequence[Token], mention: range) -> int:
    for index, token in enumerate(tokens):
        follows_person = index > 0 and tokens[index - 1].key in lexicon.PEOPLE and token.key not in lexicon.PEOPLE
        ends_name = index == 1 and len(token.written) == 1 and tokens[0].role is Role.WORD  # 张三
        is_label = token.family == "number" and (index == 0 or token.written.isascii() or ends_name)
        if follows_person or token.start in mention or (token.role not in _NOUNS and not is_label):
            return index
    has_latin_name = any(token.written.isascii() for token in tokens[_CHINESE_NAME_LENGTH : _CHINESE_NAME_LENGTH + 1])
    return min(len(tokens), _CHINESE_NAME_LENGTH + has_latin_name)
