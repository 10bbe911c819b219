"""The difference between two states of a memory, ready to show."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memoryhub.language import Segment, diff
from memoryhub.models import labels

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
    "expires_at": _("Expires"),
    "tags": _("Tags"),
    "metadata": _("Metadata"),
    "successor_id": _("Successor"),
}
VOCABULARIES: dict[str, Callable[[], labels.Labels]] = {
    "status": labels.statuses,
    "kind": labels.kinds,
    "tier": labels.tiers,
    "source": labels.sources,
    "stance": labels.stances,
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
    return Changes(
        text=diff(before["text"], after["text"]) if before["text"] != after["text"] else [],
        fields=[
            FieldChange(str(name), in_words(before[field], field), in_words(after[field], field))
            for field, name in FIELD_NAMES.items()
            if before[field] != after[field]
        ],
    )


def in_words(value: Any, field: str) -> str:
    if not value:
        return ""
    if field in VOCABULARIES:
        return VOCABULARIES[field]()[value]
    match value:
        case datetime():
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M %Z}"
        case list():
            return ", ".join(value)
        case dict():
            return json.dumps(value, ensure_ascii=False)
    return str(value)
