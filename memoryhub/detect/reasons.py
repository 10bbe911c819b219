"""Finds, for a conflict that the judge saw, the rule and the words that let a reviewer check it."""

from memoryhub.detect.conflicts import are_opposites
from memoryhub.detect.contrasts import Contrast, Sides
from memoryhub.detect.lexicon import Role
from memoryhub.detect.verdicts import Rule

_RULE_OF_ROLE = {Role.TIME: Rule.DATE, Role.NUMBER: Rule.NUMBER}
# A longer quotation is a sentence, and points at nothing.
_MAX_QUOTE_LENGTH = 30


def explain_conflict(contrast: Contrast) -> tuple[Rule, tuple[str, str]]:
    """Return the most specific rule that fits, and the words that differ, as they stand in each text."""
    rule, (first, second) = _find_reason(contrast)
    quotes = contrast.a.claim.quote(first), contrast.b.claim.quote(second)
    if rule is not Rule.NEGATION and contrast.is_change:
        rule = Rule.CHANGED
    return rule, quotes if max(map(len, quotes)) <= _MAX_QUOTE_LENGTH else ("", "")


def _find_reason(contrast: Contrast) -> tuple[Rule, Sides]:
    a, b = contrast.a, contrast.b
    if contrast.is_denial:
        return Rule.NEGATION, (a.claim.negations[: a.is_denial], b.claim.negations[: b.is_denial])
    if contrast.rivals:
        one, other = contrast.rivals[0]
        rule = Rule.OPPOSITE if are_opposites(one, other) else _RULE_OF_ROLE.get(one.role, Rule.VALUE)
        return rule, ([one], [other])
    if contrast.are_rival_holders:
        return Rule.VALUE, contrast.own_subjects
    if contrast.is_translation:
        return Rule.VALUE if contrast.has_same_attribute else Rule.INCOMPATIBLE, ((), ())
    if contrast.has_other_names:
        return Rule.VALUE, contrast.own_names
    return Rule.VALUE if contrast.has_same_attribute else Rule.INCOMPATIBLE, contrast.own_values
