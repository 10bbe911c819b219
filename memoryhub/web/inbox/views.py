"""Reading the inbox, and deciding."""

from typing import Literal
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event
from pydantic import BaseModel

from memoryhub import access
from memoryhub.actions.decisions import decide
from memoryhub.actions.profiles import switch_shortcuts
from memoryhub.actions.proposals import handler_for
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Decision, Proposal
from memoryhub.queries.inbox import is_by_autopilot, list_decisions
from memoryhub.queries.proposals import standing_decision
from memoryhub.vocabulary import Status
from memoryhub.web.forms import page_with_form
from memoryhub.web.inbox import pages
from memoryhub.web.inbox.answers import read_answer
from memoryhub.web.inbox.place import address_from
from memoryhub.web.navigation import pulse_of
from memoryhub.web.overruling import writer_of
from memoryhub.web.parsing import Paging, parse_filled
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.web.undo import announce


class QueueQuery(BaseModel):
    current: UUID | None = None


class DecidedQuery(Paging):
    by: Literal["autopilot"] | None = None


@require_safe
@in_workspace
def inbox(request: WorkspaceRequest) -> HttpResponse:
    return pages.show(request, None)


@page_with_form
@in_workspace
def card(request: WorkspaceRequest, proposal_id: UUID) -> HttpResponse:
    proposal = access.get_proposal(request.actor, proposal_id)
    return _decide(request, proposal) if request.method == "POST" else pages.show(request, proposal)


@require_safe
@in_workspace
def queue(request: WorkspaceRequest) -> HttpResponse:
    """The list alone, so that news never disturbs the card beside it."""
    current = parse_filled(QueueQuery, request.GET).current
    return render(request, "inbox/queue.html", pages.queue_beside(request, current))


@require_safe
@in_workspace
def pulse(request: WorkspaceRequest) -> HttpResponse:
    """The navigation's count, which every page polls. It tells the inbox when there is something to fetch."""
    now = pulse_of(request.actor)
    response = render(request, "layout/pulse.html", {"pulse": now, "actor": request.actor, "is_poll": True})
    return response if request.GET.get("seen") == now.mark else trigger_client_event(response, "inbox-changed")


@require_safe
@in_workspace
def decided(request: WorkspaceRequest) -> HttpResponse:
    query = parse_filled(DecidedQuery, request.GET)
    page = list_decisions(request.actor, by_autopilot=bool(query.by), cursor=query.cursor, limit=pages.PAGE_SIZE)
    rows = [(one, _label(one.proposal, one.action), _set_aside_by(one), is_by_autopilot(one)) for one in page.items]
    return render(request, "inbox/decided.html", {"page": page, "rows": rows, "by": query.by})


@require_POST
@in_workspace
def shortcuts(request: WorkspaceRequest) -> HttpResponse:
    switch_shortcuts(request.user, on=request.POST.get("keys") == "on")
    return redirect(address_from(request, "inbox"))


def _decide(request: WorkspaceRequest, proposal: Proposal) -> HttpResponse:
    access.require_reviewer(request.actor)
    here, answer = address_from(request, "card", proposal.id), read_answer(proposal, request.POST)
    try:
        proposal = decide(proposal.id, answer.as_choice(), actor=writer_of(request))
    except (Invalid, Outdated) as refusal:
        return pages.show_refusal(request, proposal.id, refusal, answer=answer)

    decision = standing_decision(proposal)
    action = _label(proposal, answer.action)
    message = _("%(kind)s decided: %(action)s.") % {"kind": proposal.get_kind_display(), "action": action}
    announce(request, message, decision.changeset if decision else None, undo_leads_to=here)
    return pages.move_on(request, after=proposal.id)


def _label(proposal: Proposal, action: str) -> str:
    return handler_for(proposal).actions(proposal).get(action, action)


def _set_aside_by(decision: Decision) -> set[UUID]:
    memories = {version.memory_id for version in decision.changeset.versions.all() if version.status != Status.ACTIVE}
    return memories | {one.id for one in decision.proposal.conversations if one.deleted_in_id == decision.changeset_id}
