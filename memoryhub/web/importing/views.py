from itertools import islice
from typing import Any, Literal
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel, Field

from memoryhub import limits
from memoryhub.actions.importing.requests import (
    confirm_import,
    discard_import,
    preview_again,
    undo_import,
    upload_files,
)
from memoryhub.drafts.importing import ImportOptions
from memoryhub.errors import Invalid, TooLarge
from memoryhub.formats.importing import FORMATS
from memoryhub.models import Import
from memoryhub.queries.imports import (
    Omission,
    can_be_undone,
    get_import,
    imports_of,
    omissions_of,
    options_of,
    report_of,
)
from memoryhub.queries.jobs import workers_are_stalled
from memoryhub.queries.paging import page_of
from memoryhub.web.addresses import address
from memoryhub.web.forms import page_with_form, posted, status_of
from memoryhub.web.importing.forms import OptionsForm, uploads_in
from memoryhub.web.parsing import Paging, parse_filled
from memoryhub.web.requests import WorkspaceRequest, for_reviewers

PAGE_SIZE = 20
OMISSIONS_SHOWN = 10


class OmissionsPage(BaseModel):
    outcome: Literal["rejected", "skipped"] = "rejected"
    cursor: int = Field(default=0, ge=0, lt=2**31)


@page_with_form
@for_reviewers
def imports(request: WorkspaceRequest) -> HttpResponse:
    refusal = None
    if request.method == "POST":
        try:
            uploads = uploads_in(request.FILES, request.POST.get("paths", ""))
            return _back_to(request, upload_files(uploads, ImportOptions(), actor=request.actor))
        except (Invalid, TooLarge) as error:
            refusal = error
    cursor = parse_filled(Paging, request.GET).cursor
    page = page_of(imports_of(request.actor), cursor=cursor, limit=PAGE_SIZE, newest_first=True)
    context = {
        "refusal": refusal,
        "page": page,
        "rows": [(one, report_of(one)) for one in page.items],
        "most_bytes": limits.UPLOAD_BYTES,
        "most_files": limits.UPLOAD_FILES,
    }
    return render(request, "importing/upload.html", context, status=status_of(refusal=refusal))


@page_with_form
@for_reviewers
def run(request: WorkspaceRequest, import_id: UUID) -> HttpResponse:
    """Shows the preview, the progress or the result. Posting makes the preview again, with other options."""
    found = get_import(request.actor, import_id)
    form = OptionsForm(posted(request), initial=found.options)
    if form.is_valid():
        return _back_to(request, preview_again(import_id, form.options(), actor=request.actor))
    return render(request, "importing/run.html", {"form": form, **_about(found)}, status=status_of(form))


@require_safe
@for_reviewers
def omissions(request: WorkspaceRequest, import_id: UUID) -> HttpResponse:
    found, asked = get_import(request.actor, import_id), parse_filled(OmissionsPage, request.GET)
    end = asked.cursor + limits.PAGE_ITEMS
    rows = _omitted(found, asked.outcome, asked.cursor, end + 1)
    page = {"items": rows[: limits.PAGE_ITEMS], "next": end if len(rows) > limits.PAGE_ITEMS else None}
    return render(request, "importing/omissions.html", {"run": found, "outcome": asked.outcome, "page": page})


@require_POST
@for_reviewers
def confirm(request: WorkspaceRequest, import_id: UUID) -> HttpResponse:
    seen = parse_filled(ImportOptions, request.POST)
    return _back_to(request, confirm_import(import_id, actor=request.actor, previewed=seen))


@require_POST
@for_reviewers
def discard(request: WorkspaceRequest, import_id: UUID) -> HttpResponse:
    discard_import(import_id, actor=request.actor)
    messages.success(request, _("Discarded. Nothing was imported."))
    return redirect(address("imports", request.actor))


@require_POST
@for_reviewers
def undo(request: WorkspaceRequest, import_id: UUID) -> HttpResponse:
    return _back_to(request, undo_import(import_id, actor=request.actor))


def _about(found: Import) -> dict[str, Any]:
    report = report_of(found)
    context: dict[str, Any] = {"run": found, "report": report, "can_be_undone": can_be_undone(found)}
    if found.is_busy:
        return context | {"is_stalled": workers_are_stalled()}
    return context | {
        "options": options_of(found).model_dump(mode="json", exclude_defaults=True),
        "formats": [_(FORMATS[name].label) for name in report.formats if name in FORMATS],
        "rejected": _omitted(found, "rejected", 0, min(report.rejected, OMISSIONS_SHOWN)),
        "skipped": _omitted(found, "skipped", 0, min(report.skipped, OMISSIONS_SHOWN)),
    }


def _omitted(found: Import, outcome: str, start: int, end: int) -> list[Omission]:
    return list(islice((one for one in omissions_of(found) if one.outcome == outcome), start, end))


def _back_to(request: WorkspaceRequest, found: Import) -> HttpResponse:
    return redirect(address("import", request.actor, found.id))
