"""Draws the inbox: a queue beside one card.

Every address draws the whole page and htmx picks the parts that it swaps, so one path serves with and without it.
Only a decision is answered with less: the next card, which then has the list fetched.
"""

from typing import Any, NamedTuple
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django_htmx.http import push_url
from pydantic import ValidationError

from memoryhub.core import access
from memoryhub.core.jobs import workers_are_stalled
from memoryhub.core.model_status import engine_status
from memoryhub.errors import Outdated, Refusal
from memoryhub.memories.admission import Hold
from memoryhub.models import Decision, Proposal, labels
from memoryhub.proposals import replacement_for
from memoryhub.review.inbox import (
    Gist,
    InboxFilter,
    gists_of,
    last_decision_of,
    load_next_waiting,
    next_waiting,
    page_of_queue,
    steps_from,
    waiting,
)
from memoryhub.review.triage import reviewers_of
from memoryhub.vocabulary import ProposalStatus
from memoryhub.web.addresses import address
from memoryhub.web.changes import Changes
from memoryhub.web.forms import Paging, parse_filled
from memoryhub.web.inbox.cards import card_for
from memoryhub.web.inbox.forms import Answer, read_answer, requested_summary
from memoryhub.web.requests import WorkspaceRequest

PAGE_SIZE = 50


class Row(NamedTuple):
    """Worked out here, since fifty of these are drawn after every decision and a template does it slowly."""

    proposal: Proposal
    id: str
    address: str
    gist: Gist
    change: Changes | None
    is_current: bool


class Place(Paging, InboxFilter):
    """Where in the queue a reviewer is. Every link and form in the inbox carries it along."""

    @property
    def has_fields(self) -> bool:
        """Whether the filter's form has narrowed it, as against the tabs and the categories."""
        return any((self.agent, self.user_id, self.days, self.assignee))

    @property
    def is_filtered(self) -> bool:
        return bool(self.category or self.kind or self.has_fields)

    @property
    def kind_label(self) -> str:
        return labels.proposal_kinds()[self.kind] if self.kind else ""


def show(request: WorkspaceRequest, opened: Proposal | None) -> HttpResponse:
    return mend_query(request, Place) or render(request, "inbox/page.html", _page(request, opened, Answer()))


def mend_query(request: WorkspaceRequest, model: type[Place]) -> HttpResponse | None:
    """Leads to the same page without the parts of its query that cannot be read, if there are any."""
    if not (unreadable := _unreadable_in(request.GET, model)):
        return None
    messages.error(request, _("Part of the filter in the address could not be read, and was left out."))
    rest = {name: request.GET.getlist(name) for name in request.GET if name not in unreadable}
    return redirect(f"{request.path}?{urlencode(rest, doseq=True)}" if rest else request.path)


def show_refusal(
    request: WorkspaceRequest, proposal_id: UUID, refusal: Refusal, *, with_answer: bool = False, comment: str = ""
) -> HttpResponse:
    """The card as it now stands, or the one that took its place, with what was typed."""
    proposal = access.get_proposal(request.actor, proposal_id)
    answer = read_answer(proposal, request.POST) if with_answer else Answer()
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


def show_next(request: WorkspaceRequest, decision: Decision) -> HttpResponse:
    """A reviewer is waiting for this card, so with htmx it comes without a redirect, and ahead of the list."""
    actor = request.actor
    following = load_next_waiting(actor, place_of(request), after=decision.proposal_id) if request.htmx else None
    if following is None:
        return move_on(request, after=decision.proposal_id)
    context = {
        "card": card_for(actor, following, Answer()),
        "current": following.id,
        "is_opened": True,
        "last_decision": decision,
        "reviewers": reviewers_of(actor.workspace),
    }
    return push_url(render(request, "inbox/next_card.html", context), address_from(request, "card", following.id))


def queue_beside(request: WorkspaceRequest, current: UUID | None) -> dict[str, Any]:
    """With no card given, the first is the current one."""
    actor, place = request.actor, place_of(request)
    page = page_of_queue(actor, place, cursor=place.cursor, limit=PAGE_SIZE)
    current = current or next((proposal.id for proposal in page.items), None)
    counts = waiting(actor, place.model_copy(update={"category": None})).count_by_category()
    gists = gists_of(page.items)
    edits = Proposal.objects.filter(pk__in=[one.id for one in page.items if one.rule == Hold.EDIT]).with_items()
    changes = {one.id: requested_summary(one) for one in edits}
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
                gists[one.id],
                changes.get(one.id),
                one.id == current,
            )
            for one in page.items
        ],
        "counts": counts,
        "matching": counts.get(place.category, 0) if place.category else sum(counts.values()),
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


def _unreadable_in(query: QueryDict, model: type[Place]) -> set[str | int]:
    try:
        model.model_validate({name: value for name, value in query.items() if value})
    except ValidationError as error:
        return {fault["loc"][0] for fault in error.errors()}
    return set()


def place_of(request: WorkspaceRequest) -> Place:
    return parse_filled(Place, request.GET)


def address_from(request: WorkspaceRequest, name: str, *arguments: UUID, **changes: Any) -> str:
    """A page with the request's place in its query, but for the changes."""
    return address(name, request.actor, *arguments, **(place_of(request).model_dump() | changes))
