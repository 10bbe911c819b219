"""What a text costs in a model's context window."""

import math
import re

from memoryhub.language.scripts import CJK

_COSTS = (
    (re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}"), 1.0),
    (re.compile(r"[0-9]{1,2}"), 1.0),
    (re.compile(f"[{CJK}]"), 1.5),
    (re.compile(rf"[^A-Za-z0-9 {CJK}\U00010000-\U0010ffff]| {{2,4}}"), 1.0),
    (re.compile(r"[\U00010000-\U0010ffff]"), 3.0),
)


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens without a tokenizer, erring high so that a budget holds."""
    return math.ceil(sum(cost * len(pattern.findall(text)) for pattern, cost in _COSTS))
