"""Draws the inbox: a queue beside one card.

Every address draws the whole page and htmx picks the parts that it swaps, so one path serves with and without it.
"""

from typing import Any, NamedTuple
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import push_url

from memoryhub import access
from memoryhub.drafts import InboxFilter
from memoryhub.errors import Outdated, Refusal
from memoryhub.models import Proposal, labels
from memoryhub.queries.engines import engine_status
from memoryhub.queries.inbox import last_decision_of, next_waiting, waiting, waiting_by_kind
from memoryhub.queries.jobs import workers_are_stalled
from memoryhub.queries.proposals import replacement_for
from memoryhub.queries.queue import Gist, gists_of, page_of_queue, steps_from
from memoryhub.queries.triage import reviewers_of
from memoryhub.vocabulary import ProposalStatus
from memoryhub.web.addresses import address
from memoryhub.web.inbox.answers import Answer
from memoryhub.web.inbox.cards import card_for
from memoryhub.web.inbox.place import address_from, place_of
from memoryhub.web.requests import WorkspaceRequest

PAGE_SIZE = 50


class Row(NamedTuple):
    """Worked out here, since fifty of these are drawn after every decision and a template does it slowly."""

    proposal: Proposal
    id: str
    address: str
    kind: str
    gist: Gist
    is_current: bool


def show(request: WorkspaceRequest, opened: Proposal | None) -> HttpResponse:
    return render(request, "inbox/page.html", _page(request, opened, Answer()))


def show_refusal(
    request: WorkspaceRequest, proposal_id: UUID, refusal: Refusal, *, answer: Answer | None = None, comment: str = ""
) -> HttpResponse:
    """The card as it now stands, or the one that took its place, with what was typed."""
    proposal, answer = access.get_proposal(request.actor, proposal_id), answer or Answer()
    if proposal.status == ProposalStatus.STALE:
        proposal = replacement_for(request.actor, proposal) or proposal
    context = _page(request, proposal, answer) | {"refusal": refusal, "comment": comment}
    if isinstance(refusal, Outdated):
        context["typed"] = list(filter(None, [*answer.typed, comment]))
    response = render(request, "inbox/page.html", context, status=refusal.status)
    return push_url(response, address_from(request, "card", proposal.id))


def move_on(request: WorkspaceRequest, *, after: UUID) -> HttpResponse:
    if following := next_waiting(request.actor, place_of(request), after=after):
        return redirect(address_from(request, "card", following))
    return redirect(address_from(request, "inbox", cursor=None))


def queue_beside(request: WorkspaceRequest, current: UUID | None) -> dict[str, Any]:
    """With no card given, the first is the current one."""
    actor, place = request.actor, place_of(request)
    page = page_of_queue(actor, place, cursor=place.cursor, limit=PAGE_SIZE)
    current = current or next((proposal.id for proposal in page.items), None)
    counts = waiting_by_kind(actor, place.model_copy(update={"kind": None}))
    gists, kinds = gists_of(page.items), labels.proposal_kinds()
    query = place.model_dump(exclude_defaults=True)
    context = {
        "place": place,
        "page": page,
        "current": current,
        "rows": [
            Row(
                one,
                str(one.id),
                address("card", actor, one.id, **query),
                kinds[one.kind],
                gists[one.id],
                one.id == current,
            )
            for one in page.items
        ],
        "kinds": [(kind, label, counts[kind]) for kind, label in kinds.items() if kind in counts],
        "matching": counts.get(place.kind, 0) if place.kind else sum(counts.values()),
        "is_stalled": workers_are_stalled(),
    }
    if current:
        context["before"], context["after"] = steps_from(
            actor, place, current, page=page, cursor=place.cursor, limit=PAGE_SIZE
        )
    return context


def _page(request: WorkspaceRequest, opened: Proposal | None, answer: Answer) -> dict[str, Any]:
    actor = request.actor
    context: dict[str, Any] = queue_beside(request, opened.id if opened else None) | {
        "engines": engine_status(),
        "reviewers": reviewers_of(actor.workspace),
        "last_decision": last_decision_of(actor),
        "is_opened": opened is not None,
    }
    if context["current"] is None:
        return context | {
            "has_memories": access.visible_memories(actor).exists(),
            "snoozed": waiting(actor, InboxFilter(snoozed=True)).count(),
        }
    proposal = opened or access.get_proposal(actor, context["current"])
    if proposal.status == ProposalStatus.STALE:
        context["replacement"] = replacement_for(actor, proposal)
    return context | {"card": card_for(actor, proposal, answer)}
