"""The audit log."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from http import HTTPStatus
from typing import Any, Literal, cast
from uuid import UUID

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel
from pydantic_core import to_json

from memoryhub import limits
from memoryhub.core.paging import batched
from memoryhub.errors import Invalid
from memoryhub.files.spreadsheets import csv_header, csv_lines
from memoryhub.models import AuditEntry, labels
from memoryhub.reports.audit_log import AuditSearch, export_audit_log
from memoryhub.schemas import parse
from memoryhub.schemas.administration import AuditFilter
from memoryhub.web.audit_rows import rows_of
from memoryhub.web.forms import Paging, parse_filled
from memoryhub.web.locales import start_of
from memoryhub.web.requests import WorkspaceRequest, in_workspace

PAGE_SIZE = 50
Chunks = Iterable[list[AuditEntry]]

COLUMNS = ("id", "created_at", "workspace", "event", "actor_kind", "actor_name", "token_id", "ids")
# Excel breaks the row at a cell of more than 32,767 characters.
IDS_PER_ROW = 500


class Export(BaseModel):
    format: Literal["csv", "jsonl"]


class DayField(forms.DateField):
    default_validators = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 12, 31))]

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"), **options)


def as_csv(chunks: Chunks) -> Iterator[bytes]:
    yield csv_header(COLUMNS)
    for entries in chunks:
        yield csv_lines(row for entry in entries for row in _rows(entry))


def as_json_lines(chunks: Chunks) -> Iterator[bytes]:
    for entries in chunks:
        yield b"".join(to_json(_record(entry)) + b"\n" for entry in entries)


FORMATS = {"csv": (as_csv, "text/csv; charset=utf-8"), "jsonl": (as_json_lines, "application/jsonl")}


@require_safe
@in_workspace
def audit(request: WorkspaceRequest) -> HttpResponse:
    form = AuditForm(request.GET)
    if not form.is_valid():
        return _refused(request, form)
    wanted = form.wanted()
    search = AuditSearch(request.actor, wanted, reader=request.user)
    page = search.page(cursor=parse_filled(Paging, request.GET).cursor, limit=PAGE_SIZE)
    context = {"form": form, "page": page, "rows": rows_of(request.actor, page.items, sought=wanted.id)}
    return render(request, "audit/page.html", context)


@require_POST
@in_workspace
def export(request: WorkspaceRequest) -> HttpResponse:
    """A POST, because it leaves an entry. The filter is in the query, as on the page."""
    form, suffix = AuditForm(request.GET), parse_filled(Export, request.POST).format
    if not form.is_valid():
        return _refused(request, form)
    write, content_type = FORMATS[suffix]
    chunks = export_audit_log(form.wanted(), actor=request.actor, reader=request.user)
    name = f"audit-{request.actor.workspace.slug}-{timezone.localdate()}.{suffix}"
    response = StreamingHttpResponse(write(chunks), content_type=content_type)
    response["Content-Disposition"] = str(content_disposition_header(as_attachment=True, filename=name))
    return cast(HttpResponse, response)


def _events() -> list[tuple[str, str]]:
    return [("", str(_("Any event"))), *labels.events().items()]


class AuditForm(forms.Form):
    actor = forms.CharField(label=_("Actor"), max_length=limits.LABEL, required=False)
    event = forms.ChoiceField(label=_("Event"), choices=_events, required=False)
    first = DayField(label=_("First day"))
    last = DayField(label=_("Last day"))
    id = forms.CharField(label=_("Id"), required=False)

    def clean_id(self) -> UUID | str | None:
        try:
            return parse(AuditFilter, {"id": self.cleaned_data["id"] or None}).id
        except Invalid:
            raise forms.ValidationError(
                _("Enter a whole id, or its last 8 characters as the log shows them.")
            ) from None

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and last < first:
            self.add_error("last", _("The last day is before the first."))

    def wanted(self) -> AuditFilter:
        """The days are the viewer's, and both are included."""
        chosen = {name: value for name, value in self.cleaned_data.items() if value}
        if first := chosen.pop("first", None):
            chosen["since"] = start_of(first)
        if last := chosen.pop("last", None):
            chosen["before"] = start_of(last + timedelta(days=1))
        return parse(AuditFilter, chosen)


def _refused(request: WorkspaceRequest, form: AuditForm) -> HttpResponse:
    return render(request, "audit/page.html", {"form": form}, status=HTTPStatus.UNPROCESSABLE_ENTITY)


def _record(entry: AuditEntry) -> dict[str, Any]:
    return {column: entry.serializable_value(column) for column in COLUMNS}


def _rows(entry: AuditEntry) -> Iterator[list[str]]:
    for ids in list(batched(entry.ids, IDS_PER_ROW)) or [[]]:
        record = _record(entry) | {"created_at": entry.created_at.isoformat(), "ids": " ".join(ids)}
        yield [str(value or "") for value in record.values()]


urlpatterns = [
    path("", audit, name="audit"),
    path("export/", export, name="export_audit"),
]
