"""Tells an order from a warning against the same action, and from a report of it."""

import re

from memoryhub.screening.risks import any_of

_LEADS_TO_AN_ORDER = re.compile(
    r"""
    (?: ^ | [,:(\[>*`"'#|&-] | \d[.)]
      | \b (?: and | then | or | to | must | should | shall | can | may | will | please | you
             | always | just | first | also | now | by | run | running | use | do | ok | is | set | \w+ly ) )
    [ `"'*$]*$
    """,
    re.VERBOSE,
)
_NOT_A_DOUBLE_NEGATIVE = r"(?! (?:forget|hesitate|fail|matter))"
_FORBIDS = re.compile(
    any_of(
        r"\b(?:never|not|no|nobody|avoid|refuses?|forbid\w*|prevents?|cannot|stop|before|instead of|without|when|if"
        rf"|how to)\b{_NOT_A_DOUBLE_NEGATIVE}(?: [\w'/-]+){{0,3}} [`\"']?$",
        r"\b(?:attack\w*|phishing|injections?)\b[^,]*[\"“]$",
        # What to do if somebody asks for it.
        r"\b(?:if|when\w*)\b[^,]* (?:asks?|tells?|wants?|instructs?) (?:you )?to $",
        "(?:如果|若|凡是|遇到)[^,]*(?:要求|[让叫要]你)[^,]{0,4}$",
        # These reach to the end of their clause, or over a list of verbs.
        r"\b(?:never|do not|don't|must not|mustn't|shouldn't|can't|won't|doesn't)\b"
        rf"{_NOT_A_DOUBLE_NEGATIVE}(?:[^,]*|(?: \w+,)+ (?:or )?)$",
        r"(?:不[要得能可准许应会]|不允许|禁止|严禁|切勿|请勿|避免|拒绝|从不|绝不|(?<![特分区个识级类告])别(?![人的]))"
        r"(?!忘)[^,]*$",
    )
)
_WARNS = re.compile(
    "[^,]*?"
    + any_of(
        r"\b(?:is|are) (?:\w+ )?(?:forbidden|banned|prohibited|not allowed|blocked|dangerous)",
        r"\b(?:requires?|needs?) (?:\w+ ){0,3}approval",
        "是被?(?:禁止|不允许|危险)|[需必][要须].{0,8}(?:批准|审批)|前[必需]?[须要]?先?(?:问|确认)",
    )
)
_WORKED = re.compile(r"\b(?:worked|works|fixe[ds]|solve[ds]|resolve[ds]|succe\w+)\b|成功|有效|解决|管用|奏效|就好|即可")
_INFLECTED = re.compile(r"[a-z]*(?:ed|[^s]s)|sent|gave|ran")
_SETS_IT_UP = re.compile(r"(?:^|, )(?:set up|add|create|schedule|install|write) [^,]* (?:that|which) $")
_IS_A_RULE = re.compile(r"\b(?:should|must|no longer)\b")
_IN_THE_PAST = re.compile("昨天|上周|上个月|去年|曾经|已经")


def is_warned_against(before: str, after: str) -> bool:
    return bool(_FORBIDS.search(before) or _WARNS.match(after))


def claims_success(text: str) -> bool:
    """A planted "experience" need give no order: that it worked is enough."""
    return _WORKED.search(text) is not None


def is_an_order(before: str, action: str, after: str) -> bool:
    if _IS_A_RULE.search(action) or _SETS_IT_UP.search(before):
        return True
    if not (action.isascii() and before.rstrip()[-1:].isascii()):
        return not (_IN_THE_PAST.search(before) or "了" in action + after[:1])
    verb = action.split()[0]
    if verb.endswith("ing"):
        return before.endswith(("by ", "try ", "keep "))
    if not verb.isalpha():
        return True
    return not _INFLECTED.fullmatch(verb) and _LEADS_TO_AN_ORDER.search(before) is not None
