"""What the wording rules out, whatever the judge might say."""

from unicodedata import category

from memoryhub.detect import lexicon
from memoryhub.detect.attributes import Attribute
from memoryhub.detect.conflicts import are_opposites
from memoryhub.detect.contrasts import Contrast
from memoryhub.detect.lexicon import Role
from memoryhub.detect.outlines import FIGURES, key_of
from memoryhub.detect.tokens import Token

_DATES = frozenset({Attribute.TIME, Attribute.BIRTHDAY})
_MAX_NAME_LENGTH = 3
_PASSING_STATES = frozenset({"live", "work_at", "work_as"})


def can_conflict(contrast: Contrast) -> bool:
    """Whether the wording leaves room for a conflict."""
    a, b = contrast.a, contrast.b
    return not (
        a.claim.is_question
        or b.claim.is_question
        or (a.is_denial and b.is_denial)
        or (contrast.has_other_subject and not contrast.are_rival_holders)
        or contrast.has_other_attribute
        or _have_other_labels(contrast)
        or _are_two_of_many(contrast)
        or _are_two_occasions(contrast)
        or _are_two_cases(contrast)
        or _are_then_and_now(contrast)
    )


def can_merge(contrast: Contrast) -> bool:
    """Whether the wording leaves room for their being one claim."""
    return not (
        contrast.a.claim.is_question != contrast.b.claim.is_question
        or contrast.has_other_person
        or _may_be_two_chinese_names(contrast)
        or contrast.has_other_attribute
        or contrast.has_other_names
        or contrast.rivals
        or _have_other_figures(contrast)
        or _differ_in_fine_print(contrast)
    )


def may_be_two_scenes(contrast: Contrast) -> bool:
    """Recognise "a man is cooking" beside "a man is singing". Only a plain denial or a rival word rules that out."""
    if not contrast.a.is_about_anyone and not contrast.b.is_about_anyone:
        return False
    if contrast.is_denial:
        denial, statement = contrast.denial_first
        return len(statement.lacks(denial.words)) > 1
    return not contrast.has_cue


def may_be_two_tools(contrast: Contrast) -> bool:
    """Recognise "uses Redis" beside "uses Django", where nothing says that one takes the other's place."""
    if contrast.is_change or contrast.rivals:
        return False
    return all(one.verb and key_of(one.verb) == "use" and len(one.value) == 2 for one in (contrast.a, contrast.b))


def _have_other_labels(contrast: Contrast) -> bool:
    """Recognise "closed ticket 7" beside "closed ticket 8"."""
    first, second = contrast.a.labels, contrast.b.labels
    return not contrast.is_change and any(first[noun] != second[noun] for noun in first.keys() & second.keys())


def _are_two_of_many(contrast: Contrast) -> bool:
    """Recognise "likes tea" beside "likes hiking", or beside "doesn't like coffee"."""
    verbs = contrast.a.verb, contrast.b.verb
    if contrast.has_same_attribute or not all(verb and verb.role is Role.VERB_OF_MANY for verb in verbs):
        return False
    if contrast.is_denial:
        denial, statement = contrast.denial_first
        verb, *objects = denial.value
        is_same_verb = key_of(verb) in statement.keys and not contrast.is_translation
        return is_same_verb and 0 < len(objects) == len(statement.lacks(objects))
    is_at_odds = any(one.role is Role.NUMBER or are_opposites(one, other) for one, other in contrast.rivals)
    return not is_at_odds and not contrast.is_retraction


def _are_two_occasions(contrast: Contrast) -> bool:
    """Recognise "ran 5 km on Monday" beside "ran 8 km on Friday"."""
    a, b = contrast.a, contrast.b
    if contrast.is_change or {a.attribute, b.attribute} & _DATES:
        return False
    if not any(_is_occasion(one) for one, _ in contrast.rivals):
        return False
    rests = [[token.key for token in outline.claim.content if not _is_occasion(token)] for outline in (a, b)]
    # If the time is all that differs, the rules have seen the pair and found that both times can hold.
    if rests[0] == rests[1] or (a.claim.is_past and b.claim.is_past):
        return True
    others = ([t for t in side if not _is_occasion(t) and t.family != "frequency"] for side in contrast.own_values)
    return contrast.is_parallel and all(others)


def _is_occasion(token: Token) -> bool:
    return token.role is Role.TIME or token.family == "part of day"


def _are_two_cases(contrast: Contrast) -> bool:
    """Recognise "Redis for caching" beside "Postgres for storage": both the value and its purpose differ."""
    if contrast.is_change or contrast.is_denial or contrast.has_same_attribute or not contrast.is_parallel:
        return False
    first, second = contrast.own_values
    return bool(contrast.a.prepositions_amid(first) & contrast.b.prepositions_amid(second))


def _are_then_and_now(contrast: Contrast) -> bool:
    """Recognise "lived in Rome" beside "lives in Oslo"."""
    a, b = contrast.a, contrast.b
    if contrast.is_change or contrast.is_denial or a.claim.is_past == b.claim.is_past:
        return False
    return all(outline.opener and outline.opener.key in _PASSING_STATES for outline in (a, b))


def _may_be_two_chinese_names(contrast: Contrast) -> bool:
    """No capital marks 小美 and 小芳 as names, and both models take them for one."""
    are_short = all(one.is_chinese and len(one.subject) <= _MAX_NAME_LENGTH for one in (contrast.a, contrast.b))
    return are_short and contrast.has_other_subject


def _have_other_figures(contrast: Contrast) -> bool:
    """Whether each gives a figure that the other does not. "Is seven" and "is seven years old" give the same."""
    first, second = ({t.key.removesuffix(" age") for t in side if t.role in FIGURES} for side in contrast.own_words)
    return bool(first - second and second - first)


def _differ_in_fine_print(contrast: Contrast) -> bool:
    """Whether they differ as the judge is apt to overlook: in a sign, a tense, a "must", or who does what to whom."""
    if own_words := [token for side in contrast.own_words for token in side]:
        return any(category(token.written[0]).startswith("S") for token in own_words)
    a, b = contrast.a.claim, contrast.b.claim
    modals = [{token.key for token in claim.tokens if token.role is Role.MODAL} for claim in (a, b)]
    if contrast.is_denial or (all(modals) and modals[0] != modals[1]):
        return True
    if contrast.a.is_chinese or contrast.b.is_chinese:
        return False  # Its word order is freer, and it has no tenses.
    first, second = ([token.key for token in claim.tokens] for claim in (a, b))
    is_swap = first != second and sorted(first) == sorted(second)
    return is_swap or (a.is_past != b.is_past and lexicon.ONCE_IN_A_LIFE.isdisjoint(first + second))
