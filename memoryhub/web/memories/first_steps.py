"""The steps from an empty workspace to its first card."""

from http import HTTPStatus

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memoryhub.reports.adoption import first_steps_of
from memoryhub.web.requests import WorkspaceRequest, in_workspace


@require_safe
@in_workspace
def first_steps(request: WorkspaceRequest) -> HttpResponse:
    """Polled. It is drawn again only after a step, since that clears a selection that is being copied."""
    steps = first_steps_of(request.actor.workspace)
    if request.GET.get("seen") == steps.mark:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return render(request, "parts/first_steps.html", {"steps": steps})
