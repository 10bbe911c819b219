"""A real conflict has the same subject and attribute, and differs in one place. These rules judge that place."""

from collections.abc import Sequence

from memoryhub.detect import lexicon
from memoryhub.detect.claims import VERBS, Claim
from memoryhub.detect.gaps import Gap, find_gap
from memoryhub.detect.lexicon import Role
from memoryhub.detect.tokens import Token, is_past_form
from memoryhub.detect.verdicts import Relation, Rule, Verdict

_CONFIDENCE = {
    Rule.NEGATION: 0.9,
    Rule.NUMBER: 0.9,
    Rule.DATE: 0.85,
    Rule.CHANGED: 0.85,
    Rule.OPPOSITE: 0.8,
    Rule.VALUE: 0.75,
}
_OPPOSITES = frozenset(frozenset(pair.split("/")) for pair in lexicon.OPPOSITES.split())
HAS_OPPOSITE = frozenset(word for pair in _OPPOSITES for word in pair)
_CLAUSE_BREAKS = frozenset({Role.PREPOSITION, Role.CONJUNCTION})
_PROPER = frozenset({Role.NAME, Role.CODE})
_PRONOUNS = frozenset({"i", "he", "she", "我", "你", "他", "她"})
_ADDRESSES = frozenset({"email", "url", "邮箱", "网址"})
_MAX_VALUE_TOKENS = 14
_MAX_OPPOSITE_TOKENS = 3


def find_conflict(a: Claim, b: Claim) -> Verdict | None:
    """Return the conflict between two claims, if they cannot both hold."""
    if a.is_question or b.is_question or not a.keys or not b.keys:
        return None
    if a.is_denial != b.is_denial:
        return _verdict(Rule.NEGATION, a.quote(a.negations), b.quote(b.negations)) if _denies(a, b) else None
    gap = find_gap(a, b)
    if a.is_denial or not all(0 < len(side) <= _MAX_VALUE_TOKENS for side in gap.sides) or _are_events(gap):
        return None
    if (rule := _rule_for(gap)) is None:
        return None
    return _verdict(Rule.CHANGED if a.is_change or b.is_change else rule, a.quote(gap.sides[0]), b.quote(gap.sides[1]))


def are_opposites(one: Token, other: Token) -> bool:
    return {one.key, other.key} in _OPPOSITES


def _verdict(rule: Rule, in_a: str, in_b: str) -> Verdict:
    return Verdict(Relation.CONFLICT, rule, _CONFIDENCE[rule], (in_a, in_b))


def _denies(a: Claim, b: Claim) -> bool:
    denial, statement = (a, b) if a.is_denial else (b, a)
    is_timeless = denial.is_change or denial.negations[0].key in {"never", "从没", "不"}
    if denial.is_past != statement.is_past and not is_timeless:
        return False
    gap = find_gap(denial, statement)
    only_denied, only_stated = gap.sides
    if only_denied or not only_stated:
        return not only_denied
    # A denial covers every narrower statement: "has no cats" denies "has two cats" and "has cats at home".
    is_amount = only_stated[0].role is Role.NUMBER and len(only_stated) <= 2 and bool(gap.after)
    is_detail = not gap.after and only_stated[0].role in _CLAUSE_BREAKS and len(gap.before) > 2
    return gap.is_in_predicate and (is_amount or is_detail)


def _are_events(gap: Gap) -> bool:
    """Two things that happened can both have happened, unless it is a thing that happens once."""
    if not any(claim.is_past and not claim.is_change for claim in gap.claims):
        return False
    if any(token.key in lexicon.ONCE_IN_A_LIFE for token in gap.before):
        return False
    is_dated = any(token.role in {Role.TIME, Role.NUMBER, Role.CODE} for token in gap.before)
    is_figure = all(token.role is Role.NUMBER for token in gap.tokens)
    return not (is_dated and is_figure and all(c.link and c.link.written in {"was", "were"} for c in gap.claims))


def _rule_for(gap: Gap) -> Rule | None:
    if _is_reversed_comparison(gap):
        return Rule.OPPOSITE
    if _is_other_time_limit(gap):
        return Rule.NUMBER
    if not gap.is_in_predicate or any(token.role is Role.CONJUNCTION for token in gap.tokens):
        return None
    if any(token.key in {"if", "when", "unless", "如果"} for token in gap.lead_in):
        return None  # The conditions differ, not what follows from them.
    rules = (
        (Rule.DATE, _is_other_time),
        (Rule.NUMBER, _is_other_number),
        (Rule.OPPOSITE, _is_opposite),
        (Rule.VALUE, _is_other_alternative),
        (Rule.VALUE, _is_other_value),
    )
    return next((rule for rule, applies in rules if applies(gap)), None)


def _is_reversed_comparison(gap: Gap) -> bool:
    first, second = ([token.key for token in side] for side in gap.sides)
    return any(
        key in lexicon.COMPARISONS and second == [*first[index + 1 :], key, *first[:index]]
        for index, key in enumerate(first[1:-1], start=1)
    )


def _is_other_time_limit(gap: Gap) -> bool:
    """Chinese puts a time limit ahead of the verb, as in 30天内可以退款."""
    is_limit = bool(gap.after) and gap.after[0].key in {"内", "以内"}
    return is_limit and all(token.family == "duration" for token in gap.tokens)


def _rival_families(gap: Gap) -> set[str]:
    """Return the families of which each side names a different member."""
    first, second = ({token.family: token.key for token in side if token.family} for side in gap.sides)
    return {family for family in first.keys() & second.keys() if first[family] != second[family]}


def _is_other_time(gap: Gap) -> bool:
    if not all(t.role is Role.TIME or t.family == "part of day" or t.key == "in" for t in gap.tokens):
        return False
    rivals = _rival_families(gap)
    # "Is $5 in March" and "is free on Monday" say nothing of other days.
    dates_an_amount = any(token.role is Role.NUMBER for token in gap.lead_in)
    dates_a_state = "clock" not in rivals and any(token.key in lexicon.AVAILABILITY for token in gap.lead_in)
    is_one_of_many = gap.is_one_of_many or _is_a_persons_run(gap)
    return bool(rivals) and not (dates_an_amount or dates_a_state or is_one_of_many or _is_dated_entry(gap))


def _is_a_persons_run(gap: Gap) -> bool:
    """Tell "Ann runs on Monday", who may run on other days too, from "The backup runs on Monday"."""
    if len(gap.before) != 1 or not all(claim.link and claim.link.key == "runs_on" for claim in gap.claims):
        return False
    subject = gap.before[0]
    return subject.key in _PRONOUNS or (subject.is_capitalised and not subject.written.endswith(("s", "ing")))


def _is_dated_entry(gap: Gap) -> bool:
    """Whether the date only opens or closes a title, as in "Weekly report 2026-03-01"."""
    if all(token.role is Role.TIME for token in gap.before):
        return True
    is_introduced = gap.before[-1].role in {Role.ATTRIBUTE, Role.PREPOSITION} or any(c.has_verb for c in gap.claims)
    return not is_introduced and not gap.after and bool(_rival_families(gap) & {"month", "day"})


def _is_other_number(gap: Gap) -> bool:
    # One side may name what the number is: "on port 80" and "on 443".
    sides = [side[1:] if side[0].role is Role.ATTRIBUTE else side for side in gap.sides]
    if not gap.before or any(len(side) != 1 or not _is_figure(side[0]) for side in sides):
        return False
    (first,), (second,) = sides
    if first.key == second.key or len({first.family, second.family} - {""}) > 1:
        return False
    if gap.is_one_of_many and gap.verb and gap.verb.key not in {"have", "own", "有", "养"}:
        return False
    return first.family not in {"number", ""} or second.family not in {"number", ""} or not _is_label(gap)


def _is_figure(token: Token) -> bool:
    is_version = token.role is Role.CODE and token.key.removeprefix("v").replace(".", "").isdecimal()
    return token.role is Role.NUMBER or is_version


def _is_label(gap: Gap) -> bool:
    """Whether a bare number only says which one is meant, as in "ticket 101"."""
    previous = gap.before[-1]
    if previous.key in {"第", "#"}:
        return True
    if gap.after and gap.after[0].key in lexicon.MEASURE_WORDS:
        return False
    if previous.role is Role.NAME:
        return gap.verb is None and len(gap.before) > gap.subject_length + 1  # "Uses Python 3.11" gives a version.
    opens_predicate = len(gap.before) <= gap.subject_length + 1 and all(claim.has_verb for claim in gap.claims)
    follows_verb = opens_predicate and (len(gap.before) == gap.subject_length or not any(c.link for c in gap.claims))
    return not follows_verb and previous.role not in VERBS | {Role.ATTRIBUTE, Role.PREPOSITION}


def _is_opposite(gap: Gap) -> bool:
    first, second = gap.sides
    if gap.is_one_of_many or min(len(first), len(second)) > 1 or len(gap.tokens) > 1 + _MAX_OPPOSITE_TOKENS:
        return False
    if not all(claim.has_verb for claim in gap.claims) and not first[0].written.isascii():
        return False  # With no verb to go by, 大 and 小 may be parts of two names.
    return any(are_opposites(one, other) for one in first for other in second)


def _is_other_alternative(gap: Gap) -> bool:
    is_only_rivals = all(token.family for token in gap.tokens) and all(claim.has_verb for claim in gap.claims)
    return is_only_rivals and not gap.is_one_of_many and bool(_rival_families(gap) & lexicon.ALTERNATIVES.keys())


def _is_other_value(gap: Gap) -> bool:
    if not all(claim.has_verb for claim in gap.claims) or not gap.before:
        return False
    if _is_replacement(gap):
        return True
    first, second = (side[1:] if side[0].key in lexicon.NAMING else side for side in gap.sides)
    if not _is_plain_value(first) or not _is_plain_value(second) or _is_figure(first[0]) != _is_figure(second[0]):
        return False
    lead_in = gap.lead_in
    if lead_in and lead_in[0].role in VERBS:
        return _verb_takes_one(lead_in, gap)
    if any(token.role in _CLAUSE_BREAKS for token in lead_in):
        return [token.family or token.key for token in lead_in[-2:]] == ["occupation", "in"]
    return _subject_has_one(gap)


def _is_plain_value(tokens: Sequence[Token]) -> bool:
    """Whether this can be a value, and not a clause or a state such as "protected"."""
    if not tokens:
        return False
    first = tokens[0]
    is_state = first.role is Role.WORD and (is_past_form(first.written) or first.written.endswith("ing"))
    return not is_state and not any(
        token.role in _CLAUSE_BREAKS | VERBS and token.written.isascii() for token in tokens
    )


def _is_replacement(gap: Gap) -> bool:
    """Recognise "lives in Lisbon" against "moved to Oslo", and "uses npm" against "switched to pnpm"."""
    for claim, new, old in zip(gap.claims, gap.sides, reversed(gap.sides), strict=True):
        if claim.link and claim.link.role is Role.BECOME and len(gap.before) == claim.subject_length:
            is_other = {token.key for token in old[1:]}.isdisjoint(token.key for token in new)
            if old[0].key in lexicon.REPLACEABLE and len(old) > 1 and is_other:
                return True
    return False


def _verb_takes_one(lead_in: Sequence[Token], gap: Gap) -> bool:
    verb, *rest = lead_in
    if verb.key in lexicon.IN_CHARGE:
        return [token.key for token in rest] == ["by"]
    if any(token.role in _CLAUSE_BREAKS for token in rest):
        return False
    if verb.key in {"use", "用", "prefer", "偏好"}:
        has_purpose = bool(gap.after) and gap.after[0].key in {"for", "as", "作为"}
        is_choice = verb.key in {"prefer", "偏好"} and any(
            choices.issuperset(token.key for token in gap.tokens) for choices in lexicon.PREFERENCES
        )
        return has_purpose or is_choice or any(claim.is_change for claim in gap.claims)
    if verb.key == "叫" and rest and rest[0].key in _PRONOUNS and gap.subject_length:
        return False  # 叫我写报告 is an order, not a name.
    is_alike = len({side[0].is_capitalised for side in gap.sides}) == 1  # Not "lives in Porto" and "lives alone".
    return verb.role is Role.VERB_OF_ONE and (is_alike or verb.key in lexicon.NAMING)


def _subject_has_one(gap: Gap) -> bool:
    """Whether "the subject is X" leaves no room for "the subject is Y"."""
    subject = gap.before[: gap.subject_length]
    if not subject or not all(claim.link and claim.link.role is not Role.MODAL for claim in gap.claims):
        return False
    head = subject[-1]
    is_attribute = head.role is Role.ATTRIBUTE and head.key not in lexicon.DESCRIBABLE
    if len({any(token.role is Role.CODE for token in side) for side in gap.sides}) > 1 and head.key in _ADDRESSES:
        return False  # One gives the address, and the other describes it.
    if is_attribute or any(token.role is Role.SOLE for token in subject):
        return True
    if gap.after and gap.after[0].role is Role.ATTRIBUTE and not gap.after[0].written.isascii():  # 在上海工作
        return True
    if head.role is Role.ONE_OF_MANY or len(gap.before) > gap.subject_length:
        return False
    if all(claim.link and claim.link.role is Role.BECOME for claim in gap.claims):
        return True
    is_common_noun = not head.is_capitalised and head.key not in _PRONOUNS
    return all(token.role in (_PROPER if is_common_noun else {Role.CODE}) for token in gap.tokens)
