"""Reading the inbox, and deciding."""

from typing import Literal
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event
from pydantic import BaseModel

from memoryhub.accounts.workspaces import switch_shortcuts
from memoryhub.core import access
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Decision, Proposal
from memoryhub.review.decisions import decide, refuse_if_closed
from memoryhub.review.inbox import is_by_autopilot, list_decisions
from memoryhub.review.kinds import handler_for
from memoryhub.vocabulary import Status
from memoryhub.web.forms import page_with_form, parse_filled, writer_of
from memoryhub.web.inbox import pages
from memoryhub.web.inbox.forms import read_answer
from memoryhub.web.inbox.pages import address_from
from memoryhub.web.navigation import pulse_of
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.web.undo import announce


class QueueQuery(BaseModel):
    current: UUID | None = None


class DecidedQuery(pages.Place):
    by: Literal["autopilot"] | None = None


@require_safe
@in_workspace
def inbox(request: WorkspaceRequest) -> HttpResponse:
    return pages.show(request, None)


@page_with_form
@in_workspace
def card(request: WorkspaceRequest, proposal_id: UUID) -> HttpResponse:
    if request.method == "POST":
        return _decide(request, proposal_id)
    return pages.show(request, access.get_proposal(request.actor, proposal_id))


@require_safe
@in_workspace
def queue(request: WorkspaceRequest) -> HttpResponse:
    """The list and the navigation's count alone, so that news never disturbs the card beside it."""
    current = parse_filled(QueueQuery, request.GET).current
    context = pages.queue_beside(request, current) | {"pulse": pulse_of(request.actor)}
    return render(request, "inbox/news.html", context)


@require_safe
@in_workspace
def pulse(request: WorkspaceRequest) -> HttpResponse:
    """The navigation's count, which every page polls. It tells the inbox when there is something to fetch."""
    now = pulse_of(request.actor)
    response = render(request, "layout/pulse.html", {"pulse": now, "actor": request.actor})
    return response if request.GET.get("seen") == now.mark else trigger_client_event(response, "inbox-changed")


@require_safe
@in_workspace
def decided(request: WorkspaceRequest) -> HttpResponse:
    if mended := pages.mend_query(request, DecidedQuery):
        return mended
    query = parse_filled(DecidedQuery, request.GET)
    page = list_decisions(request.actor, by_autopilot=bool(query.by), cursor=query.cursor, limit=pages.PAGE_SIZE)
    rows = [(one, _label(one.proposal, one.action), _set_aside_by(one), is_by_autopilot(one)) for one in page.items]
    return render(request, "inbox/decided.html", {"page": page, "rows": rows, "by": query.by})


@require_POST
@in_workspace
def shortcuts(request: WorkspaceRequest) -> HttpResponse:
    switch_shortcuts(request.user, on=request.POST.get("keys") == "on")
    return redirect(address_from(request, "inbox"))


def _decide(request: WorkspaceRequest, proposal_id: UUID) -> HttpResponse:
    access.require_reviewer(request.actor)
    proposal = access.get_proposal(request.actor, proposal_id)
    try:
        # That the card has gone matters more than any fault in the answer.
        refuse_if_closed(proposal)
        decision = decide(proposal_id, read_answer(proposal, request.POST).as_choice(), actor=writer_of(request))
    except (Invalid, Outdated) as refusal:
        return pages.show_refusal(request, proposal_id, refusal, with_answer=True)
    words = {"kind": decision.proposal.category.label, "action": _label(decision.proposal, decision.action)}
    here = address_from(request, "card", proposal_id)
    announce(request, _("%(kind)s: %(action)s.") % words, decision.changeset, undo_leads_to=here)
    return pages.show_next(request, decision)


def _label(proposal: Proposal, action: str) -> str:
    return handler_for(proposal).actions(proposal).get(action, action)


def _set_aside_by(decision: Decision) -> set[UUID]:
    memories = {version.memory_id for version in decision.changeset.versions.all() if version.status != Status.ACTIVE}
    return memories | {one.id for one in decision.proposal.conversations if one.deleted_in_id == decision.changeset_id}
