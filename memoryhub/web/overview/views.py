"""The Overview page."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.forms import BoundField
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from memoryhub.core import access
from memoryhub.core.jobs import workers_are_stalled
from memoryhub.core.model_status import EngineStatus, ModelState, engine_status, queue_sizes
from memoryhub.models import labels
from memoryhub.reports.census import RECENT, StoreFigures, read_figures
from memoryhub.reports.outcomes import Approval
from memoryhub.review.inbox import Workload, workload_of
from memoryhub.review.policy import update_policy_for_kinds
from memoryhub.schemas.policy import TUNABLE_KINDS, Policy, Sensitivity
from memoryhub.web.addresses import address
from memoryhub.web.forms import SavesChanges, page_with_form, status_of
from memoryhub.web.overview.attention import concerns_of
from memoryhub.web.overview.charts import Days, growth, inbox_age, quadrants, safety_for, throughput
from memoryhub.web.requests import WorkspaceRequest, in_workspace

# Without the models, a queue is as long as the store.
LONGEST_LINE = 5000
LEVELS = {
    Sensitivity.OFF: gettext_lazy("Off"),
    Sensitivity.LOW: gettext_lazy("Low"),
    Sensitivity.NORMAL: gettext_lazy("Normal"),
    Sensitivity.HIGH: gettext_lazy("High"),
}


class SensitivityForm(SavesChanges, forms.Form):
    def __init__(self, policy: Policy, data: QueryDict | None = None) -> None:
        super().__init__(data)
        for kind in TUNABLE_KINDS:
            label = gettext_lazy("Sensitivity: %(kind)s") % {"kind": labels.proposal_kinds()[kind]}
            self.fields[kind] = forms.ChoiceField(label=label, choices=LEVELS, initial=policy.sensitivity_of(kind))


@dataclass(frozen=True, kw_only=True)
class KindRow:
    kind: str
    label: str
    waiting: int
    recent: Approval
    all_time: Approval
    sensitivity: BoundField | None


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
    update_policy_for_kinds("sensitivity", form.changes, actor=request.actor)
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
    days = Days(reading.taken_at or timezone.now())
    context = {
        "form": form,
        "workload": workload,
        "is_stalled": is_stalled,
        "concerns": list(concerns_of(request, workload, figures, safety.alarms, is_stalled=is_stalled)),
        "reading": reading,
        "growth": growth(figures, days),
        "quadrants": quadrants(figures),
        "inbox_age": inbox_age(workload),
        "throughput": throughput(figures, days),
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
        "lines": queue_sizes(request.actor.workspace, up_to=LONGEST_LINE),
        "longest_line": LONGEST_LINE,
    }


def kind_rows(workload: Workload, figures: StoreFigures, form: SensitivityForm) -> list[KindRow]:
    """Those that can be tuned come first. The others appear with their first proposal."""
    rows = [
        KindRow(
            kind=kind,
            label=label,
            waiting=workload.by_kind.get(kind, 0),
            recent=figures.recent_approvals.get(kind, Approval()),
            all_time=figures.approvals.get(kind, Approval()),
            sensitivity=form[kind] if kind in form.fields else None,
        )
        for kind, label in labels.proposal_kinds().items()
    ]
    shown = [row for row in rows if row.sensitivity is not None or row.waiting or row.kind in figures.approvals]
    return sorted(shown, key=lambda row: row.sensitivity is None)


def model_rows(status: EngineStatus) -> list[tuple[ModelState, str]]:
    """Each model with its job."""
    jobs = {
        settings.EMBEDDING_MODEL: _("Searches by meaning"),
        settings.JUDGE_MODEL: _("Judges conflicts and duplicates"),
    }
    return [(model, jobs[model.name]) for model in status.models]


urlpatterns = [
    path("", overview, name="overview"),
    path("models/", models, name="models"),
    path("models/note/", models_note, name="models_note"),
]
