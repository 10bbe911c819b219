"""A workspace on trust and importance, and its prune policy."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe
from pydantic import BaseModel, Field

from memoryhub.core import access
from memoryhub.reports.census import read_scores
from memoryhub.reports.map import COLUMNS, ROWS, Cell, Quadrant
from memoryhub.reports.map_lists import is_indexed, list_within
from memoryhub.reports.prune_forecast import forecast_of
from memoryhub.reports.score_table import ScoreTable
from memoryhub.review.policy import update_policy
from memoryhub.schemas import parse
from memoryhub.schemas.policy import Policy
from memoryhub.web.addresses import address
from memoryhub.web.forms import Paging, SavesChanges, page_with_form, parse_filled, status_of
from memoryhub.web.map_plot import plot_of, regions
from memoryhub.web.previews import another_preview
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.web.settings import SCORE_STEP, limits_of

PAGE_SIZE = 50


class QuadrantQuery(BaseModel):
    quadrant: Quadrant


class CellQuery(BaseModel):
    column: int = Field(default=0, ge=0, lt=COLUMNS)
    row: int = Field(default=0, ge=0, lt=ROWS)


class PruneForm(SavesChanges, forms.Form):
    prune_below_trust = forms.FloatField(
        label=gettext_lazy("Prune below trust"),
        widget=forms.NumberInput({"step": SCORE_STEP}),
        **limits_of("prune_below_trust"),
    )
    spare_from_importance = forms.FloatField(
        label=gettext_lazy("Spare from importance"),
        help_text=gettext_lazy("What belongs with such a memory is spared too."),
        widget=forms.NumberInput({"step": SCORE_STEP}),
        **limits_of("spare_from_importance"),
    )
    unused_days = forms.IntegerField(
        label=gettext_lazy("Unused for (days)"),
        help_text=gettext_lazy("What is in use stays."),
        **limits_of("unused_days"),
    )
    grace_days = forms.IntegerField(
        label=gettext_lazy("Grace period (days)"),
        help_text=gettext_lazy("What is new stays."),
        **limits_of("grace_days"),
    )
    memory_budget = forms.IntegerField(
        label=gettext_lazy("Memory budget"),
        help_text=gettext_lazy("Active ones. Empty means no limit."),
        required=False,
        **limits_of("memory_budget"),
    )


@page_with_form
@in_workspace
def overview(request: WorkspaceRequest) -> HttpResponse:
    """A policy in the query is previewed, and posting to that address saves it."""
    actor, saved = request.actor, request.actor.workspace.policy
    is_tried = any(name in request.GET for name in PruneForm.base_fields)
    form = PruneForm(request.GET if is_tried else None, initial=saved.model_dump())
    policy = parse(Policy, saved.model_dump() | form.changes) if form.is_valid() else saved
    if request.method == "POST":
        access.require_admin(actor)
        if response := another_preview(request, PruneForm):
            return response
        if form.is_valid():
            update_policy(form.changes, actor=actor)
            messages.success(request, _("Prune policy saved."))
            return redirect(address("map", actor))
    table, counted_at = read_scores(actor) or (None, None)
    context = {
        "counted_at": counted_at,
        "form": form,
        "plot": plot_of(actor, policy, table),
        "forecast": forecast_of(actor, policy, table or ScoreTable.count(actor)) if form.is_valid() else None,
        "is_unsaved": policy != saved,
        "can_save": policy != saved and actor.is_admin,
    }
    return render(request, "map/page.html", context, status=status_of(form))


@require_safe
@in_workspace
def quadrant(request: WorkspaceRequest) -> HttpResponse:
    chosen = parse_filled(QuadrantQuery, request.GET).quadrant
    return _list_page(request, chosen, region=regions()[chosen])


@require_safe
@in_workspace
def cell(request: WorkspaceRequest) -> HttpResponse:
    chosen = Cell(**parse_filled(CellQuery, request.GET).model_dump())
    return _list_page(request, chosen, region=regions()[chosen.quadrant], cell=chosen)


def _list_page(request: WorkspaceRequest, chosen: Quadrant | Cell, **context: object) -> HttpResponse:
    cursor = parse_filled(Paging, request.GET).cursor
    table, counted_at = (None if is_indexed(chosen) else read_scores(request.actor)) or (None, None)
    page = list_within(request.actor, chosen, counted=table, cursor=cursor, limit=PAGE_SIZE)
    # To count a list of several pages would take reading every memory.
    count = None if cursor or page.next else len(page.items)
    return render(request, "map/region.html", {"page": page, "count": count, "counted_at": counted_at, **context})


urlpatterns = [
    path("", overview, name="map"),
    path("quadrant/", quadrant, name="map_quadrant"),
    path("cell/", cell, name="map_cell"),
]
