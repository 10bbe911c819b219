"""How two outlines differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from memoryhub.detect import lexicon
from memoryhub.detect.conflicts import HAS_OPPOSITE, are_opposites
from memoryhub.detect.outlines import FIGURES, PROPER, Outline, key_of, read_outline
from memoryhub.detect.tokens import Token
from memoryhub.language import estimate_tokens

Sides = tuple[Sequence[Token], Sequence[Token]]

# The judge reads about twice this many tokens, and a verdict must not rest on half of a text.
_MAX_TOKENS = 120
# Chinese that the lexicon does not know comes one character at a time.
_CHARACTERS_PER_WORD = 2
# Texts with more words of their own than this do not run in parallel.
_MAX_PARALLEL_WORDS = 4


def fits_the_judge(text: str) -> bool:
    return estimate_tokens(text) <= _MAX_TOKENS


@dataclass(frozen=True)
class Contrast:
    a: Outline
    b: Outline

    @classmethod
    def of(cls, a: str, b: str) -> Self:
        return cls(read_outline(a), read_outline(b))

    @cached_property
    def own_subjects(self) -> Sides:
        """The words of each subject that the other text lacks."""
        return self.b.lacks(self.a.subject), self.a.lacks(self.b.subject)

    @cached_property
    def own_values(self) -> Sides:
        """The words of each predicate that the other text lacks."""
        return self.b.lacks(self.a.value), self.a.lacks(self.b.value)

    @cached_property
    def own_names(self) -> Sides:
        first, second = ([token for token in side if token.role in PROPER] for side in self.own_values)
        return first, second

    @cached_property
    def own_word_counts(self) -> list[float]:
        """Roughly how many words of each text the other lacks, figures aside."""
        return [sum(_size(token) for token in side if token.role not in FIGURES) for side in self.own_words]

    @cached_property
    def rivals(self) -> list[tuple[Token, Token]]:
        """Words that compete for one place: two weekdays, two amounts of one thing, opposites."""
        first, second = ([t for t in side if t.family or t.key in HAS_OPPOSITE] for side in self.own_values)
        return [(one, other) for one in first for other in second if self._compete(one, other)]

    @property
    def is_translation(self) -> bool:
        return self.a.is_chinese != self.b.is_chinese

    @property
    def is_parallel(self) -> bool:
        return max(self.own_word_counts) <= _MAX_PARALLEL_WORDS

    @property
    def is_change(self) -> bool:
        return self.a.claim.is_change or self.b.claim.is_change

    @property
    def is_denial(self) -> bool:
        return self.a.is_denial != self.b.is_denial

    @property
    def denial_first(self) -> tuple[Outline, Outline]:
        return (self.a, self.b) if self.a.is_denial else (self.b, self.a)

    @cached_property
    def has_cue(self) -> bool:
        """Whether something in the wording points to a conflict."""
        return self.is_denial or bool(self.rivals) or self.has_other_names or self.is_retraction

    @property
    def has_same_attribute(self) -> bool:
        return self.a.attribute is not None and self.a.attribute is self.b.attribute

    @cached_property
    def blanks(self) -> tuple[int, ...]:
        """If both fill in one template, the places at which they differ."""
        first, second = self.a.claim.tokens, self.b.claim.tokens
        places = [index for index, (one, other) in enumerate(zip(first, second, strict=False)) if one.key != other.key]
        return tuple(places) if len(first) == len(second) >= 2 * len(places) else ()

    @property
    def has_other_names(self) -> bool:
        return all(self.own_names) and not self.is_translation

    @property
    def has_other_subject(self) -> bool:
        if self.has_other_person:
            return True
        if self.is_translation or not all(self.own_subjects):
            return False
        # Chinese marks no word boundaries, so its subjects are trusted only where the sentences run alike.
        return not self.a.is_chinese or self.has_same_attribute or self._open_alike

    @property
    def are_rival_holders(self) -> bool:
        """Recognise "Ann is the chair" beside "Bo is the chair"."""
        return self.a.names_a_holder and self.b.names_a_holder and all(self.own_subjects) and not any(self.own_values)

    @cached_property
    def own_words(self) -> Sides:
        return [*self.own_subjects[0], *self.own_values[0]], [*self.own_subjects[1], *self.own_values[1]]

    @property
    def has_other_attribute(self) -> bool:
        return bool(self.a.attribute and self.b.attribute) and not self.has_same_attribute

    @cached_property
    def has_other_person(self) -> bool:
        """Whether the subjects are told apart by a name, a label or a relation: "Ann", "ticket 7", "her son"."""
        first, second = self.own_subjects
        are_relations = [any(token.key in lexicon.PEOPLE for token in side) for side in (first, second)]
        if self.is_translation:
            is_user = [[key_of(token) for token in side] == ["user"] for side in (first, second)]
            return are_relations[0] != are_relations[1] or (any(is_user) and bool(first and second))
        return any(are_relations) or all(any(map(_singles_out, side)) for side in (first, second))

    @property
    def _open_alike(self) -> bool:
        one, other = self.a.opener, self.b.opener
        return bool(one and other and (one.family or one.key) == (other.family or other.key))

    @property
    def is_retraction(self) -> bool:
        """Whether one text calls wrong what the other says."""
        pairs = (self.a, self.b), (self.b, self.a)
        return any(one.retracted and not other.lacks(one.retracted) for one, other in pairs)

    def _compete(self, one: Token, other: Token) -> bool:
        if are_opposites(one, other):
            return True
        if not one.family or one.family != other.family:
            return False
        if one.family != "number" or self.is_translation:
            return True
        counted = self.a.counted_by(one), self.b.counted_by(other)
        return not all(counted) or counted[0] in self.b.keys or counted[1] in self.a.keys


def _size(token: Token) -> float:
    return 1 if token.written.isascii() or len(token.written) > 1 else 1 / _CHARACTERS_PER_WORD


def _singles_out(token: Token) -> bool:
    return token.role in PROPER | FIGURES or token.is_capitalised
