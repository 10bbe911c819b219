"""pydantic's stock messages, which it has in English only."""

from collections.abc import Mapping
from typing import Any

from memoryhub.vocabulary import gettext as _
from memoryhub.vocabulary import gettext_noop

# By pydantic's type of error, or else by its first word, as `int` for `int_parsing` and `int_type`.
MESSAGES = {
    "missing": gettext_noop("Field required"),
    "string_too_short": gettext_noop("String should have at least %(min_length)s characters"),
    "string_too_long": gettext_noop("String should have at most %(max_length)s characters"),
    "string_pattern_mismatch": gettext_noop("String should match pattern '%(pattern)s'"),
    "too_short": gettext_noop("List should have at least %(min_length)s items"),
    "too_long": gettext_noop("List should have at most %(max_length)s items"),
    "greater_than": gettext_noop("Input should be greater than %(gt)s"),
    "greater_than_equal": gettext_noop("Input should be greater than or equal to %(ge)s"),
    "less_than": gettext_noop("Input should be less than %(lt)s"),
    "less_than_equal": gettext_noop("Input should be less than or equal to %(le)s"),
    **dict.fromkeys(["enum", "literal"], gettext_noop("Input should be %(expected)s")),
    **dict.fromkeys(["float", "finite"], gettext_noop("Input should be a valid number")),
    **dict.fromkeys(["list", "set", "tuple"], gettext_noop("Input should be a valid list")),
    **dict.fromkeys(["dict", "model"], gettext_noop("Input should be a valid dictionary")),
    **dict.fromkeys(["date", "datetime"], gettext_noop("Input should be a valid datetime or date")),
    "string": gettext_noop("Input should be a valid string"),
    "int": gettext_noop("Input should be a valid integer"),
    "bool": gettext_noop("Input should be a valid boolean"),
    "uuid": gettext_noop("Input should be a valid UUID"),
}
OTHER = gettext_noop("Input is not valid (%(fault)s)")


def fault_of(error: Mapping[str, Any]) -> str:
    kind: str = error["type"]
    if kind == "extra_forbidden":
        return _("Unknown field")
    fault: str = error["msg"].removeprefix("Value error, ")
    message = MESSAGES.get(kind) or MESSAGES.get(kind.partition("_")[0], OTHER)
    # Our own validators have translated theirs. In English, pydantic's words are the more exact.
    if kind == "value_error" or _(message) == message:
        return fault
    values = {"fault": fault, **error.get("ctx", {})}
    if "expected" in values:
        values["expected"] = values["expected"].replace(" or ", ", ")
    return _(message) % values
