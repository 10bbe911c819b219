from http import HTTPStatus
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memoryhub.queries.context import build_context
from memoryhub.queries.engines import engine_status
from memoryhub.queries.recall import find_relevant
from memoryhub.web.recall.forms import RecallForm
from memoryhub.web.recall.results import explain
from memoryhub.web.requests import WorkspaceRequest, in_workspace


@require_safe
@in_workspace
def recall(request: WorkspaceRequest) -> HttpResponse:
    """A person looking is not use, so nothing here is counted as recalled."""
    form = RecallForm(request.GET)
    context: dict[str, Any] = {"form": form, "engines": engine_status()}
    if not form.is_valid():
        return render(request, "recall/page.html", context, status=HTTPStatus.UNPROCESSABLE_ENTITY)
    if query := form.recall_query:
        context["results"] = [explain(found, query) for found in find_relevant(request.actor, query)]
    if query or form.context_query.agent_id:
        prompt = build_context(request.actor, form.context_query)
        context |= {"prompt": prompt, "left_out": [explain(one, form.context_query) for one in prompt.left_out]}
    return render(request, "recall/page.html", context)
