"""Rolling back to a moment. The moment is in the query, and posting there confirms the plan that was shown."""

from collections import Counter
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST
from pydantic import BaseModel

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.schemas import RewindTarget
from memoryhub.schemas.values import Label
from memoryhub.web.addresses import address
from memoryhub.web.agents import about_agent
from memoryhub.web.changes import Changes, changes_between
from memoryhub.web.forms import Paging, check_past, page_with_form, parse_filled, status_of
from memoryhub.web.previews import another_preview
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.withdrawals.past_rewinds import list_rewinds, undo_rewind
from memoryhub.withdrawals.rewinding import Effect, RewindPlan, Step, plan_rewind, rewind

MOST_SHOWN = 100
PAGE_SIZE = 20


class Listing(BaseModel):
    agent: Label = ""


class RewindForm(forms.Form):
    to = forms.DateTimeField(
        label=gettext_lazy("Roll back to"),
        widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}),
        validators=[check_past],
        error_messages={"invalid": gettext_lazy("Enter a date and time, such as 2026-03-04 09:30.")},
    )


@page_with_form
@in_workspace
def rewind_workspace(request: WorkspaceRequest) -> HttpResponse:
    return _rewind(request, "", "rewind/workspace.html", back=address("settings", request.actor))


@page_with_form
@about_agent
def rewind_agent(request: WorkspaceRequest, name: str) -> HttpResponse:
    return _rewind(request, name, "rewind/agent.html", back=address("agent", request.actor, agent=name))


@require_POST
@in_workspace
def undo(request: WorkspaceRequest, changeset_id: UUID) -> HttpResponse:
    listing = _listing(request.actor, parse_filled(Listing, request.GET).agent)
    try:
        staying = undo_rewind(changeset_id, actor=request.actor)
    except Outdated as refusal:
        messages.error(request, str(refusal))
        return redirect(listing)
    partly = ngettext(
        "Undone. %(count)d memory stays as it is, because of later changes.",
        "Undone. %(count)d memories stay as they are, because of later changes.",
        staying,
    )
    messages.success(request, partly % {"count": staying} if staying else _("Undone."))
    return redirect(listing)


def _listing(actor: Actor, agent: str) -> str:
    return address("rewind_agent" if agent else "rewind_workspace", actor, agent=agent)


def _rewind(request: WorkspaceRequest, agent: str, template: str, *, back: str) -> HttpResponse:
    access.require_admin(request.actor)
    if response := another_preview(request, RewindForm):
        return response
    form = RewindForm(request.GET if "to" in request.GET else None)
    context = {"name": agent, "form": form, "back": back}
    if not form.is_valid():
        cursor = parse_filled(Paging, request.GET).cursor
        earlier = list_rewinds(request.actor, agent=agent, cursor=cursor, limit=PAGE_SIZE)
        return render(request, template, context | {"page": earlier}, status=status_of(form))
    target = RewindTarget(to=form.cleaned_data["to"], agent=agent)
    refusal: Refusal | None = None
    if request.method == "POST":
        try:
            rewind(target, previewed=request.POST.get("digest", ""), actor=request.actor)
        except (Invalid, Outdated) as error:
            refusal = error
        else:
            messages.success(request, _("Rolled back."))
            return redirect(_listing(request.actor, agent))
    preview = {"target": target, "refusal": refusal, **_preview(plan_rewind(request.actor, target))}
    return render(request, template, context | preview, status=status_of(refusal=refusal))


def _preview(plan: RewindPlan) -> dict[str, Any]:
    counts = Counter(step.effect for step in plan.steps)
    # Deletions are usually the most and tell the least, so they are the ones that get cut off.
    shown = sorted(plan.steps, key=lambda step: (not step.people, step.effect == Effect.DELETE))[:MOST_SHOWN]
    return {
        "plan": plan,
        "counts": {effect.value: counts[effect] for effect in Effect},
        "skipped": len(plan.skipped) + len(plan.withdrawn),
        "by_people": sum(bool(step.people) for step in plan.steps),
        "steps": [(step, _changes_in(step)) for step in shown],
        "most": MOST_SHOWN,
    }


def _changes_in(step: Step) -> Changes | None:
    return changes_between(step.memory.content(), step.then.content()) if step.then else None


# Each lies under the area that it is reached from, so that the sidebar keeps its place.
urlpatterns = [
    path("agents/rewind/", rewind_agent, name="rewind_agent"),
    path("settings/rewind/", rewind_workspace, name="rewind_workspace"),
    path("settings/rewind/<uuid:changeset_id>/undo/", undo, name="undo_rewind"),
]
