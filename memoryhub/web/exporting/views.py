from http import HTTPStatus
from typing import cast

from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.actions.exporting import export_for_download
from memoryhub.drafts.exporting import ExportRequest
from memoryhub.errors import Invalid
from memoryhub.formats.exporting import ExportFormat
from memoryhub.formats.exporting.markdown import MEMORY, SOUL
from memoryhub.queries.exporting import chosen_memories
from memoryhub.vocabulary import Tier
from memoryhub.web.exporting.forms import FILES, BudgetForm, FilterForm, request_for
from memoryhub.web.forms import page_with_form, posted
from memoryhub.web.requests import WorkspaceRequest, in_workspace

CONTENT_TYPES = {
    ExportFormat.JSONL: "application/jsonl",
    ExportFormat.CSV: "text/csv; charset=utf-8",
    ExportFormat.MARKDOWN: "text/markdown; charset=utf-8",
    ExportFormat.LABELS: "application/jsonl",
}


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


def _on_offer(filters: FilterForm) -> list[str]:
    tier = filters.cleaned_data["tier"]
    return [
        file
        for file, fixed in FILES.items()
        if file != ExportFormat.LABELS and (not tier or fixed.get("tier", tier) == tier)
    ]


def _download(request: WorkspaceRequest, wanted: ExportRequest) -> HttpResponse:
    if wanted.format == ExportFormat.MARKDOWN:
        name = SOUL if wanted.tier == Tier.IDENTITY else MEMORY
    elif wanted.format == ExportFormat.LABELS:
        name = f"labels-{request.actor.workspace.slug}-{timezone.localdate()}.jsonl"
    else:
        name = f"memories-{request.actor.workspace.slug}-{timezone.localdate()}.{wanted.format}"
    file = export_for_download(wanted, actor=request.actor)
    response = FileResponse(file, as_attachment=True, filename=name, content_type=CONTENT_TYPES[wanted.format])
    return cast(HttpResponse, response)
