"""Choosing what to export, and the download."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any, cast

from django import forms
from django.http import FileResponse, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memoryhub import limits
from memoryhub.core import access
from memoryhub.errors import Invalid
from memoryhub.files import exporting
from memoryhub.files.exporting import ExportFormat, ExportRequest
from memoryhub.files.exporting.contents import chosen_memories
from memoryhub.files.exporting.export import export_for_download
from memoryhub.files.exporting.writers import MEMORY_FILE, SOUL_FILE
from memoryhub.models import labels
from memoryhub.schemas import parse
from memoryhub.vocabulary import Tier
from memoryhub.web.forms import page_with_form, posted
from memoryhub.web.memories.forms import memory_tiers
from memoryhub.web.requests import WorkspaceRequest, in_workspace

CONTENT_TYPES = {
    ExportFormat.JSONL: "application/jsonl",
    ExportFormat.CSV: "text/csv; charset=utf-8",
    ExportFormat.MARKDOWN: "text/markdown; charset=utf-8",
    ExportFormat.LABELS: "application/jsonl",
}
FILES: dict[str, dict[str, str]] = {
    "jsonl": {"format": ExportFormat.JSONL},
    "csv": {"format": ExportFormat.CSV},
    MEMORY_FILE: {"format": ExportFormat.MARKDOWN, "tier": Tier.FACT},
    SOUL_FILE: {"format": ExportFormat.MARKDOWN, "tier": Tier.IDENTITY},
    ExportFormat.LABELS: {"format": ExportFormat.LABELS},
}


class BudgetForm(forms.Form):
    max_lines = forms.IntegerField(
        label=gettext_lazy("Lines at most"),
        initial=exporting.DEFAULT_LINES,
        min_value=exporting.FEWEST_LINES,
        max_value=limits.MARKDOWN_LINES,
        required=False,
    )
    max_bytes = forms.IntegerField(
        label=gettext_lazy("Bytes at most"),
        initial=exporting.DEFAULT_BYTES,
        min_value=exporting.FEWEST_BYTES,
        required=False,
    )


@page_with_form
@in_workspace
def export(request: WorkspaceRequest) -> HttpResponse:
    """The download is a POST, because it leaves an audit entry. It sends the filters as they stand on the page."""
    access.require_reviewer(request.actor)
    sent = posted(request)
    filters, budget = FilterForm(sent or request.GET), BudgetForm(sent)
    context: dict[str, object] = {"filters": filters, "budget": budget}
    if not filters.is_valid() or budget.errors:
        return render(request, "exporting/page.html", context, status=HTTPStatus.UNPROCESSABLE_ENTITY)
    if sent and (file := sent.get("file")):
        if file not in FILES:
            raise Invalid(_("Choose one of the files on the page."))
        return _download(request, request_for(file, filters, budget))
    counts = {file: chosen_memories(request.actor, request_for(file, filters)).count() for file in _on_offer(filters)}
    return render(request, "exporting/page.html", context | {"counts": counts})


def _label(label: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=limits.LABEL, required=False, strip=False)


def _optional(label: Any, nothing: Any, choices: Callable[[], Mapping[str, Any]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=lambda: [("", nothing), *choices().items()])


class FilterForm(forms.Form):
    """The filters of the Memories page, under the same names."""

    q = forms.CharField(label=gettext_lazy("Words"), max_length=limits.QUERY_TEXT, required=False)
    user_id = _label(gettext_lazy("User"))
    agent_id = _label(gettext_lazy("Agent"))
    run_id = _label(gettext_lazy("Run"))
    status = _optional(gettext_lazy("Status"), gettext_lazy("Any status"), labels.statuses)
    kind = _optional(gettext_lazy("Kind"), gettext_lazy("Any kind"), labels.kinds)
    tier = _optional(gettext_lazy("Tier"), gettext_lazy("Any tier"), memory_tiers)
    arc = _label(gettext_lazy("Arc"))
    conversation_id = forms.UUIDField(label=gettext_lazy("Conversation"), required=False)
    address = forms.CharField(label=gettext_lazy("File or key"), required=False, strip=False)
    address_prefix = forms.CharField(label=gettext_lazy("File or key starts with"), required=False, strip=False)

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        # Few people need these, so they appear only if a link brings them.
        for name in ("run_id", "arc", "conversation_id", "address", "address_prefix"):
            if not data.get(name):
                del self.fields[name]


def _on_offer(filters: FilterForm) -> list[str]:
    tier = filters.cleaned_data["tier"]
    return [
        file
        for file, fixed in FILES.items()
        if file != ExportFormat.LABELS and (not tier or fixed.get("tier", tier) == tier)
    ]


def _download(request: WorkspaceRequest, wanted: ExportRequest) -> HttpResponse:
    if wanted.format == ExportFormat.MARKDOWN:
        name = SOUL_FILE if wanted.tier == Tier.IDENTITY else MEMORY_FILE
    elif wanted.format == ExportFormat.LABELS:
        name = f"labels-{request.actor.workspace.slug}-{timezone.localdate()}.jsonl"
    else:
        name = f"memories-{request.actor.workspace.slug}-{timezone.localdate()}.{wanted.format}"
    file = export_for_download(wanted, actor=request.actor)
    response = FileResponse(file, as_attachment=True, filename=name, content_type=CONTENT_TYPES[wanted.format])
    return cast(HttpResponse, response)


def request_for(file: str, *filled: forms.Form) -> ExportRequest:
    given = {name: value for form in filled for name, value in form.cleaned_data.items() if value}
    return parse(ExportRequest, FILES[file] | given)


urlpatterns = [path("", export, name="export")]
