"""The moment is in the query, and posting to that address confirms the plan that it showed."""

from collections import Counter
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.actions.rewinding import rewind
from memoryhub.drafts import RewindTarget
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.queries.rewinding import Effect, RewindPlan, Step, plan_rewind
from memoryhub.web.addresses import address
from memoryhub.web.agents.naming import about_agent
from memoryhub.web.changes import Changes, changes_between
from memoryhub.web.forms import page_with_form, status_of
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.web.rewind.forms import RewindForm
from memoryhub.web.undo import announce

MOST_SHOWN = 100


@page_with_form
@in_workspace
def rewind_workspace(request: WorkspaceRequest) -> HttpResponse:
    return _rewind(request, "", "rewind/workspace.html", back=address("settings", request.actor))


@page_with_form
@about_agent
def rewind_agent(request: WorkspaceRequest, name: str) -> HttpResponse:
    return _rewind(request, name, "rewind/agent.html", back=address("agent", request.actor, agent=name))


def _rewind(request: WorkspaceRequest, agent: str, template: str, *, back: str) -> HttpResponse:
    access.require_admin(request.actor)
    form = RewindForm(request.GET if "to" in request.GET else None)
    context = {"name": agent, "form": form, "back": back}
    if not form.is_valid():
        return render(request, template, context, status=status_of(form))
    target = RewindTarget(to=form.cleaned_data["to"], agent=agent)
    refusal: Refusal | None = None
    if request.method == "POST":
        try:
            changeset = rewind(target, previewed=request.POST.get("digest", ""), actor=request.actor)
        except (Invalid, Outdated) as error:
            refusal = error
        else:
            announce(request, _("Rolled back."), changeset, undo_leads_to=back)
            return redirect(back)
    preview = {"target": target, "refusal": refusal, **_preview(plan_rewind(request.actor, target))}
    return render(request, template, context | preview, status=status_of(refusal=refusal))


def _preview(plan: RewindPlan) -> dict[str, Any]:
    counts = Counter(step.effect for step in plan.steps)
    # Deletions are usually the most and tell the least, so they are the ones that get cut off.
    shown = sorted(plan.steps, key=lambda step: step.effect == Effect.DELETE)[:MOST_SHOWN]
    return {
        "plan": plan,
        "counts": {effect.value: counts[effect] for effect in Effect},
        "steps": [(step, _changes_in(step)) for step in shown],
        "most": MOST_SHOWN,
    }


def _changes_in(step: Step) -> Changes | None:
    return changes_between(step.memory.content(), step.then.content()) if step.then else None
