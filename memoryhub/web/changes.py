"""The difference between two states of a memory, ready to show."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, time
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memoryhub.core.days import is_a_day
from memoryhub.language import Segment, diff
from memoryhub.models import labels

AROUND_A_CHANGE = 40

FIELD_NAMES = {
    "status": _("Status"),
    "kind": _("Kind"),
    "tier": _("Tier"),
    "applies_when": _("Applies when"),
    "basis": _("Basis"),
    "source": _("Source"),
    "source_ref": _("Reference"),
    "conversation_id": _("Conversation"),
    "agent_id": _("Agent"),
    "run_id": _("Run"),
    "observed_at": _("Observed"),
    "valid_from": _("True from"),
    "valid_until": _("True until"),
    "expires_at": _("Expires"),
    "pinned": _("Pinned"),
    "tags": _("Tags"),
    "metadata": _("Metadata"),
    "successor_id": _("Successor"),
    "arc": _("Arc"),
    "address": _("File or key"),
    "position": _("Place in identity"),
    "stage": _("Stage"),
    "went_wrong": _("What went wrong"),
    "cases": _("Cases"),
    "traces": _("Traces"),
    "derived_from": _("Drawn from"),
    "raw_value": _("Raw value"),
    "readings": _("Readings"),
    "settled_by": _("Settled by"),
}
VOCABULARIES: dict[str, Callable[[], labels.Labels]] = {
    "status": labels.statuses,
    "kind": labels.kinds,
    "tier": labels.tiers,
    "source": labels.sources,
    "stance": labels.stances,
    "stage": labels.stages,
}


@dataclass(frozen=True)
class FieldChange:
    name: str
    before: str
    after: str


@dataclass(frozen=True)
class Changes:
    text: list[Segment]
    """Empty if the text stayed as it was."""
    fields: list[FieldChange]


def changes_between(before: Mapping[str, Any], after: Mapping[str, Any]) -> Changes:
    was, now = _filled_fields(before), _filled_fields(after)
    return Changes(
        text=diff(before["text"], after["text"]) if before["text"] != after["text"] else [],
        fields=[
            change
            for field in FIELD_NAMES
            if was.get(field) != now.get(field) and (change := _change_of(field, was.get(field), now.get(field)))
        ],
    )


def _change_of(field: str, was: Any, now: Any) -> FieldChange | None:
    before, after = (_day_or_words(value, field) for value in (was, now))
    # Times are shown to the minute, and two within one minute are no change to a reader.
    return (
        None if isinstance(was, datetime) and before == after else FieldChange(str(FIELD_NAMES[field]), before, after)
    )


def _day_or_words(value: Any, field: str) -> str:
    """An expiry at midnight is over before that day begins, so it keeps its time."""
    if isinstance(value, datetime) and is_a_day(value) and (field != "expires_at" or value.time() != time.min):
        return value.date().isoformat()
    return in_words(value, field)


def summary_of(before: Mapping[str, Any], after: Mapping[str, Any]) -> Changes:
    """For one line of a list: the changed words, with only a few of those around them."""
    changes = changes_between(before, after)
    segments = changes.text or [Segment("same", before["text"])]
    last = len(segments) - 1
    return replace(
        changes,
        text=[
            Segment(one.op, _shortened(one.text, start=place > 0 or not changes.text, end=0 < last != place))
            for place, one in enumerate(segments)
        ],
    )


def _shortened(text: str, *, start: bool, end: bool) -> str:
    """Keeps the ends that touch a change."""
    if len(text) <= 2 * AROUND_A_CHANGE:
        return text
    return f"{text[:AROUND_A_CHANGE] if start else ''}…{text[-AROUND_A_CHANGE:] if end else ''}"


def _filled_fields(content: Mapping[str, Any]) -> dict[str, Any]:
    """With a lesson's or a question's details as fields of their own, and places counted from one."""
    place = None if content["position"] is None else content["position"] + 1
    fields = {**content, **content["lesson"], **content["question"], "position": place}
    return {name: value for name, value in fields.items() if value}


def in_words(value: Any, field: str) -> str:
    if not value:
        return ""
    if field in VOCABULARIES:
        return VOCABULARIES[field]()[value]
    match value:
        case True:
            return str(_("yes"))
        case datetime():
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M %Z}"
        case list():
            return (", " if field == "tags" else "; ").join(value)
        case dict():
            return json.dumps(value, ensure_ascii=False)
    return str(value)
