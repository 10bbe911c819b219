from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from memoryhub.actions.notices import dismiss_notice
from memoryhub.web.addresses import address
from memoryhub.web.requests import WorkspaceRequest, in_workspace


@require_POST
@in_workspace
def dismiss(request: WorkspaceRequest, notice_id: UUID) -> HttpResponse:
    dismiss_notice(notice_id, actor=request.actor)
    home, page = address("workspace", request.actor), request.POST.get("next", "")
    return redirect(page if page.startswith(home) and page.isprintable() else home)
