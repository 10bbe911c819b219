"""How two outlines differ, and whether that leaves room for a conflict or for a merge."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from unicodedata import category

from memoryhub.detect import lexicon
from memoryhub.detect.attributes import Attribute
from memoryhub.detect.conflicts import HAS_OPPOSITE, are_opposites
from memoryhub.detect.lexicon import Role
from memoryhub.detect.outlines import FIGURES, PROPER, Outline, key_of, read_outline
from memoryhub.detect.tokens import Token
from memoryhub.language import estimate_tokens

Sides = tuple[Sequence[Token], Sequence[Token]]

# The judge reads about twice this many tokens, and a verdict must not rest on half of a text.
_MAX_TOKENS = 120
_CHARACTERS_PER_WORD = 2
_DATES = frozenset({Attribute.TIME, Attribute.BIRTHDAY})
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

    @property
    def can_both_hold(self) -> bool:
        """Whether the wording shows that they do not conflict, whatever the judge might say."""
        return (
            self.a.claim.is_question
            or self.b.claim.is_question
            or (self.a.is_denial and self.b.is_denial)
            or (self.has_other_subject and not self.are_rival_holders)
            or self._has_other_attribute
            or self._has_other_label
            or self._are_two_of_many
            or self._are_two_occasions
            or self._are_two_cases
        )

    @property
    def can_merge(self) -> bool:
        """Whether the wording leaves room for their being one claim."""
        return not (
            self.a.claim.is_question != self.b.claim.is_question
            or self._has_other_person
            or self._has_other_attribute
            or self.rivals
            or self.has_other_names
            or all(_with_role(side, FIGURES) for side in self._own_words)
            or self._differ_in_fine_print
        )

    @cached_property
    def own_subjects(self) -> Sides:
        """The words of each subject that the other text lacks."""
        return _absent(self.a.subject, self.b), _absent(self.b.subject, self.a)

    @cached_property
    def own_values(self) -> Sides:
        """The words of each predicate that the other text lacks."""
        return _absent(self.a.value, self.b), _absent(self.b.value, self.a)

    @cached_property
    def own_names(self) -> Sides:
        return _with_role(self.own_values[0], PROPER), _with_role(self.own_values[1], PROPER)

    @cached_property
    def own_word_counts(self) -> list[float]:
        """Roughly how many words of each text the other lacks, figures aside."""
        return [sum(_size(token) for token in side if token.role not in FIGURES) for side in self._own_words]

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
        return self.is_denial or bool(self.rivals) or self.has_other_names or self._is_retraction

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
        if self._has_other_person:
            return True
        if self.is_translation or not all(self.own_subjects):
            return False
        # Chinese marks no word boundaries, so its subjects are trusted only where the sentences run alike.
        return not self.a.is_chinese or self.has_same_attribute or self._open_alike

    @property
    def are_rival_holders(self) -> bool:
        """Recognise "Ann is the chair" beside "Bo is the chair"."""
        return self.a.names_a_holder and self.b.names_a_holder and all(self.own_subjects) and not any(self.own_values)

    @property
    def are_two_tools(self) -> bool:
        """Recognise "uses Redis" beside "uses Django", where nothing says that one takes the other's place."""
        if self.is_change or self.rivals:
            return False
        return all(one.verb and key_of(one.verb) == "use" and len(one.value) == 2 for one in (self.a, self.b))

    @property
    def may_be_two_scenes(self) -> bool:
        """Recognise "a man is cooking" beside "a man is singing". Only a plain denial or an opposite rules that out."""
        if not self.a.is_about_anyone and not self.b.is_about_anyone:
            return False
        if self.is_denial:
            denial, statement = self.denial_first
            return len(_absent(denial.words, statement)) > 1
        return not self.has_cue

    @cached_property
    def _own_words(self) -> Sides:
        return [*self.own_subjects[0], *self.own_values[0]], [*self.own_subjects[1], *self.own_values[1]]

    @property
    def _has_other_attribute(self) -> bool:
        return bool(self.a.attribute and self.b.attribute) and not self.has_same_attribute

    @cached_property
    def _has_other_person(self) -> bool:
        """Whether the subjects are told apart by a name, a label or a relation: "Ann", "ticket 7", "her son"."""
        first, second = self.own_subjects
        are_relations = [any(token.key in lexicon.PEOPLE for token in side) for side in (first, second)]
        if self.is_translation:
            is_user = [[key_of(token) for token in side] == ["user"] for side in (first, second)]
            return are_relations[0] != are_relations[1] or (any(is_user) and bool(first and second))
        return any(are_relations) or all(any(map(_singles_out, side)) for side in (first, second))

    @property
    def _has_other_label(self) -> bool:
        """Recognise "closed ticket 7" beside "closed ticket 8"."""
        first, second = self.a.labels, self.b.labels
        return not self.is_change and any(first[noun] != second[noun] for noun in first.keys() & second.keys())

    @property
    def _open_alike(self) -> bool:
        one, other = self.a.opener, self.b.opener
        return bool(one and other and (one.family or one.key) == (other.family or other.key))

    @property
    def _is_retraction(self) -> bool:
        """Whether one text calls wrong what the other says."""
        pairs = (self.a, self.b), (self.b, self.a)
        return any(one.retracted and not _absent(one.retracted, other) for one, other in pairs)

    @property
    def _differ_in_fine_print(self) -> bool:
        """Whether they differ as the judge is apt to overlook: in a sign, in tense, or in who does what to whom."""
        first, second = self._own_words
        if any(category(token.written[0]).startswith("S") for token in (*first, *second)):
            return True
        if first or second:
            return False
        a, b = self.a.claim, self.b.claim
        modals = [{token.key for token in claim.tokens if token.role is Role.MODAL} for claim in (a, b)]
        keys = [[token.key for token in claim.tokens] for claim in (a, b)]
        is_swap = keys[0] != keys[1] and sorted(keys[0]) == sorted(keys[1]) and not self.a.is_chinese
        is_timeless = self.a.is_chinese or not lexicon.ONCE_IN_A_LIFE.isdisjoint(self.a.keys | self.b.keys)
        is_other_tense = a.is_past != b.is_past and not is_timeless
        return self.is_denial or is_swap or is_other_tense or (all(modals) and modals[0] != modals[1])

    @property
    def _are_two_of_many(self) -> bool:
        """Recognise "likes tea" beside "likes hiking", or beside "doesn't like coffee"."""
        verbs = self.a.verb, self.b.verb
        if self.has_same_attribute or not all(verb and verb.role is Role.VERB_OF_MANY for verb in verbs):
            return False
        if self.is_denial:
            denial, statement = self.denial_first
            verb, *objects = denial.value
            is_same_verb = key_of(verb) in statement.keys and not self.is_translation
            return is_same_verb and 0 < len(objects) == len(_absent(objects, statement))
        is_at_odds = any(one.role is Role.NUMBER or are_opposites(one, other) for one, other in self.rivals)
        return not is_at_odds and not self._is_retraction

    @property
    def _are_two_occasions(self) -> bool:
        """Recognise "ran 5 km on Monday" beside "ran 8 km on Friday"."""
        gives_a_date = not _DATES.isdisjoint({self.a.attribute, self.b.attribute})
        if self.is_change or gives_a_date or not any(_is_occasion(one) for one, _ in self.rivals):
            return False
        differ_otherwise = all(not all(map(_is_occasion, side)) for side in self.own_values)
        return differ_otherwise or (self.a.claim.is_past and self.b.claim.is_past) or self._is_routine

    @property
    def _is_routine(self) -> bool:
        """Whether the rules have seen that only the day differs, and found that it can be both."""
        first, second = ([t.key for t in one.claim.content if not _is_occasion(t)] for one in (self.a, self.b))
        return first == second

    @property
    def _are_two_cases(self) -> bool:
        """Recognise "Redis for caching" beside "Postgres for storage": both the value and its purpose differ."""
        if self.is_change or self.is_denial or self.has_same_attribute or not self.is_parallel:
            return False
        first, second = self.own_values
        return bool(self.a.prepositions_amid(first) & self.b.prepositions_amid(second))

    def _compete(self, one: Token, other: Token) -> bool:
        if are_opposites(one, other):
            return True
        if not one.family or one.family != other.family:
            return False
        if one.family != "number" or self.is_translation:
            return True
        counted = self.a.counted_by(one), self.b.counted_by(other)
        return not all(counted) or counted[0] in self.b.keys or counted[1] in self.a.keys


def _absent(tokens: Sequence[Token], other: Outline) -> list[Token]:
    return [token for token in tokens if key_of(token) not in other.keys]


def _with_role(tokens: Sequence[Token], roles: Collection[Role]) -> list[Token]:
    return [token for token in tokens if token.role in roles]


def _size(token: Token) -> float:
    return 1 if token.written.isascii() or len(token.written) > 1 else 1 / _CHARACTERS_PER_WORD


def _singles_out(token: Token) -> bool:
    return token.role in PROPER | FIGURES or token.is_capitalised


def _is_occasion(token: Token) -> bool:
    return token.role is Role.TIME or token.family == "part of day"
