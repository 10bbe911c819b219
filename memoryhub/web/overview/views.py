from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from memoryhub import access
from memoryhub.actions.policy import update_policy
from memoryhub.queries.attention import workload_of
from memoryhub.queries.census import RECENT, StoreFigures, read_figures
from memoryhub.queries.engines import engine_status, lines_in
from memoryhub.queries.jobs import workers_are_stalled
from memoryhub.web.addresses import address
from memoryhub.web.forms import page_with_form, status_of
from memoryhub.web.overview import trends
from memoryhub.web.overview.attention import concerns_of
from memoryhub.web.overview.forms import SensitivityForm
from memoryhub.web.overview.rows import kind_rows, model_rows
from memoryhub.web.overview.safety import safety_for
from memoryhub.web.requests import WorkspaceRequest, in_workspace

# Without the models, a line is as long as the store.
LONGEST_LINE = 5000


@page_with_form
@in_workspace
def overview(request: WorkspaceRequest) -> HttpResponse:
    policy = request.actor.workspace.policy
    if request.method != "POST":
        return _page(request, SensitivityForm(policy))
    access.require_admin(request.actor)
    form = SensitivityForm(policy, request.POST)
    if not form.is_valid():
        return _page(request, form)
    update_policy({"sensitivity": form.cleaned_data}, actor=request.actor)
    messages.success(request, _("Sensitivity saved."))
    return redirect(address("overview", request.actor))


@require_safe
@in_workspace
def models(request: WorkspaceRequest) -> HttpResponse:
    """That section alone, so that a download's progress never disturbs the form above it."""
    return render(request, "overview/models.html", _models(request))


@require_safe
@in_workspace
def models_note(request: WorkspaceRequest) -> HttpResponse:
    return render(request, "parts/models_note.html", {"engines": engine_status()})


def _page(request: WorkspaceRequest, form: SensitivityForm) -> HttpResponse:
    workload, reading = workload_of(request.actor), read_figures(StoreFigures, request.actor)
    safety, is_stalled, figures = safety_for(request.user), workers_are_stalled(), reading.figures
    days = trends.Days(reading.taken_at or timezone.now())
    context = {
        "form": form,
        "workload": workload,
        "is_stalled": is_stalled,
        "concerns": list(concerns_of(request, workload, figures, safety.alarms, is_stalled=is_stalled)),
        "reading": reading,
        "growth": trends.growth(figures, days),
        "quadrants": trends.quadrants(figures),
        "inbox_age": trends.inbox_age(workload),
        "throughput": trends.throughput(figures, days),
        "safety": safety,
        "kinds": kind_rows(workload, figures, form),
        "recent_days": RECENT.days,
        **_models(request),
    }
    return render(request, "overview/page.html", context, status=status_of(form))


def _models(request: WorkspaceRequest) -> dict[str, Any]:
    status = engine_status()
    return {
        "engines": status,
        "models": model_rows(status),
        "model_dir": settings.MODEL_DIR,
        "lines": lines_in(request.actor.workspace, up_to=LONGEST_LINE),
        "longest_line": LONGEST_LINE,
    }
