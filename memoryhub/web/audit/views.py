from http import HTTPStatus
from typing import Literal, cast

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel

from memoryhub import access
from memoryhub.actions.audit_export import export_audit_log
from memoryhub.queries.audit import AuditSearch
from memoryhub.web.audit.files import as_csv, as_json_lines
from memoryhub.web.audit.forms import AuditForm
from memoryhub.web.audit.rows import rows_of
from memoryhub.web.parsing import Paging, parse_filled
from memoryhub.web.requests import WorkspaceRequest, in_workspace

PAGE_SIZE = 50
FORMATS = {"csv": (as_csv, "text/csv; charset=utf-8"), "jsonl": (as_json_lines, "application/jsonl")}


class Export(BaseModel):
    format: Literal["csv", "jsonl"]


@require_safe
@in_workspace
def audit(request: WorkspaceRequest) -> HttpResponse:
    access.require_admin(request.actor)
    form = AuditForm(request.GET)
    if not form.is_valid():
        return _refused(request, form)
    wanted = form.wanted()
    search = AuditSearch(request.actor, wanted, as_owner=request.user.is_superuser)
    page = search.page(cursor=parse_filled(Paging, request.GET).cursor, limit=PAGE_SIZE)
    context = {"form": form, "page": page, "rows": rows_of(request.actor, page.items, sought=wanted.id)}
    return render(request, "audit/page.html", context)


@require_POST
@in_workspace
def export(request: WorkspaceRequest) -> HttpResponse:
    """A POST, because it leaves an entry. The filter is in the query, as on the page."""
    access.require_admin(request.actor)
    form, suffix = AuditForm(request.GET), parse_filled(Export, request.POST).format
    if not form.is_valid():
        return _refused(request, form)
    write, content_type = FORMATS[suffix]
    chunks = export_audit_log(form.wanted(), actor=request.actor, as_owner=request.user.is_superuser)
    name = f"audit-{request.actor.workspace.slug}-{timezone.localdate()}.{suffix}"
    response = StreamingHttpResponse(write(chunks), content_type=content_type)
    response["Content-Disposition"] = str(content_disposition_header(as_attachment=True, filename=name))
    return cast(HttpResponse, response)


def _refused(request: WorkspaceRequest, form: AuditForm) -> HttpResponse:
    return render(request, "audit/page.html", {"form": form}, status=HTTPStatus.UNPROCESSABLE_ENTITY)
