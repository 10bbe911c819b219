"""The inbox: a queue beside one card.

Every address draws the whole page and htmx picks the parts that it swaps, so one path serves with and without it.
"""

from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe
from django_htmx.http import trigger_client_event

from memoryhub import access
from memoryhub.actions.decisions import decide
from memoryhub.actions.proposals import handler_for
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.models import Decision, Proposal, labels
from memoryhub.queries.engines import engine_status
from memoryhub.queries.inbox import list_decisions, next_waiting, waiting_by_kind
from memoryhub.queries.jobs import workers_are_stalled
from memoryhub.queries.proposals import list_proposals, replacement_for, standing_decision
from memoryhub.vocabulary import ProposalKind, ProposalStatus, Status
from memoryhub.web.addresses import address
from memoryhub.web.inbox.cards import Answer, card_for, read_answer
from memoryhub.web.navigation import pulse_of
from memoryhub.web.parsing import Paging, parse_filled
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.web.undo import announce

PAGE_SIZE = 50


class Place(Paging):
    """Where in the queue a reviewer is. Every link and form in the inbox carries it along."""

    kind: ProposalKind | None = None


class QueueQuery(Place):
    current: UUID | None = None


@require_safe
@in_workspace
def inbox(request: WorkspaceRequest) -> HttpResponse:
    return _show(request, None)


@require_http_methods(["GET", "HEAD", "POST"])
@in_workspace
def card(request: WorkspaceRequest, proposal_id: UUID) -> HttpResponse:
    proposal = access.get_proposal(request.actor, proposal_id)
    return _decide(request, proposal) if request.method == "POST" else _show(request, proposal)


@require_safe
@in_workspace
def queue(request: WorkspaceRequest) -> HttpResponse:
    """The list alone, so that news never disturbs the card beside it."""
    query = parse_filled(QueueQuery, request.GET)
    return render(request, "inbox/queue.html", {**_queue(request, query), "current": query.current})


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
    page = list_decisions(request.actor, cursor=parse_filled(Paging, request.GET).cursor, limit=PAGE_SIZE)
    rows = [(one, _label(one.proposal, one.action), _set_aside_by(one)) for one in page.items]
    return render(request, "inbox/decided.html", {"page": page, "rows": rows})


def _decide(request: WorkspaceRequest, proposal: Proposal) -> HttpResponse:
    actor, place = request.actor, parse_filled(Place, request.GET)
    access.require_reviewer(actor)
    answer = read_answer(proposal, request.POST)
    try:
        proposal = decide(proposal.id, answer.as_choice(), actor=actor)
    except (Invalid, Outdated) as refusal:
        proposal = access.get_proposal(actor, proposal.id)
        fresh = replacement_for(actor, proposal) if proposal.status == ProposalStatus.STALE else None
        return _show(request, fresh or proposal, answer, refusal)

    decision = standing_decision(proposal)
    action = _label(proposal, answer.action)
    message = _("%(kind)s decided: %(action)s.") % {"kind": proposal.get_kind_display(), "action": action}
    here = address("card", actor, proposal.id, **place.model_dump())
    announce(request, message, decision.changeset if decision else None, undo_leads_to=here)
    if following := next_waiting(actor, after=proposal.id, kind=place.kind):
        return redirect(address("card", actor, following, **place.model_dump()))
    return redirect(address("inbox", actor, kind=place.kind))


def _label(proposal: Proposal, action: str) -> str:
    return handler_for(proposal).actions(proposal).get(action, action)


def _set_aside_by(decision: Decision) -> set[UUID]:
    memories = {version.memory_id for version in decision.changeset.versions.all() if version.status != Status.ACTIVE}
    return memories | {one.id for one in decision.proposal.conversations if one.deleted_in_id == decision.changeset_id}


def _show(
    request: WorkspaceRequest, opened: Proposal | None, answer: Answer | None = None, refusal: Refusal | None = None
) -> HttpResponse:
    context = _queue(request, parse_filled(Place, request.GET))
    context["engines"] = engine_status()
    if proposal := opened or next(iter(context["page"].items), None):
        context |= {
            "card": card_for(request.actor, proposal, answer),
            "current": proposal.id,
            "is_opened": opened is not None,
        }
        if proposal.status == ProposalStatus.STALE:
            context["replacement"] = replacement_for(request.actor, proposal)
    else:
        context["has_memories"] = access.visible_memories(request.actor).exists()
    if refusal:
        context |= {"refusal": refusal, "typed": answer.typed if answer and isinstance(refusal, Outdated) else []}
    return render(request, "inbox/page.html", context, status=refusal.status if refusal else HTTPStatus.OK)


def _queue(request: WorkspaceRequest, place: Place) -> dict[str, Any]:
    counts = waiting_by_kind(request.actor)
    return {
        "place": place,
        "page": list_proposals(
            request.actor, status=ProposalStatus.OPEN, kind=place.kind, cursor=place.cursor, limit=PAGE_SIZE
        ),
        "kinds": [(kind, label, counts[kind]) for kind, label in labels.proposal_kinds().items() if kind in counts],
        "is_stalled": workers_are_stalled(),
    }
