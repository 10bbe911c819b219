from collections.abc import Callable, Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.drafts import exporting, parse
from memoryhub.drafts.exporting import ExportRequest
from memoryhub.formats.exporting import ExportFormat
from memoryhub.formats.exporting.markdown import MEMORY, SOUL
from memoryhub.models import labels
from memoryhub.vocabulary import Tier
from memoryhub.web.memories.forms import memory_tiers

FILES: dict[str, dict[str, str]] = {
    "jsonl": {"format": ExportFormat.JSONL},
    "csv": {"format": ExportFormat.CSV},
    MEMORY: {"format": ExportFormat.MARKDOWN, "tier": Tier.FACT},
    SOUL: {"format": ExportFormat.MARKDOWN, "tier": Tier.IDENTITY},
    ExportFormat.LABELS: {"format": ExportFormat.LABELS},
}


def _optional(label: Any, nothing: Any, choices: Callable[[], Mapping[str, Any]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=lambda: [("", nothing), *choices().items()])


def _label(label: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=limits.LABEL, required=False, strip=False)


class FilterForm(forms.Form):
    """The filters of the Memories page, under the same names."""

    q = forms.CharField(label=_("Words"), max_length=limits.QUERY_TEXT, required=False)
    user_id = _label(_("User"))
    agent_id = _label(_("Agent"))
    run_id = _label(_("Run"))
    status = _optional(_("Status"), _("Any status"), labels.statuses)
    kind = _optional(_("Kind"), _("Any kind"), labels.kinds)
    tier = _optional(_("Tier"), _("Any tier"), memory_tiers)
    arc = _label(_("Arc"))
    conversation_id = forms.UUIDField(label=_("Conversation"), required=False)
    address = forms.CharField(label=_("File or key"), required=False, strip=False)
    address_prefix = forms.CharField(label=_("File or key starts with"), required=False, strip=False)

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        # Few people need these, so they appear only if a link brings them.
        for name in ("run_id", "conversation_id", "address", "address_prefix"):
            if not data.get(name):
                del self.fields[name]


class BudgetForm(forms.Form):
    max_lines = forms.IntegerField(
        label=_("Lines at most"),
        initial=exporting.DEFAULT_LINES,
        min_value=exporting.FEWEST_LINES,
        max_value=limits.MARKDOWN_LINES,
        required=False,
    )
    max_bytes = forms.IntegerField(
        label=_("Bytes at most"), initial=exporting.DEFAULT_BYTES, min_value=exporting.FEWEST_BYTES, required=False
    )


def request_for(file: str, *filled: forms.Form) -> ExportRequest:
    given = {name: value for form in filled for name, value in form.cleaned_data.items() if value}
    return parse(ExportRequest, FILES[file] | given)
