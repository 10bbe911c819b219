"""Deciding many proposals at once."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel, Field

from memoryhub import limits
from memoryhub.core import access
from memoryhub.core.jobs import workers_are_stalled
from memoryhub.errors import Outdated
from memoryhub.models import Batch
from memoryhub.review.bulk import STEP, get_batch, open_to_bulk, outcome_of, start_batch, undo_batch
from memoryhub.review.inbox import InboxFilter, waiting
from memoryhub.review.kinds import handler_for
from memoryhub.schemas import BatchDraft, BulkAction, parse
from memoryhub.web.addresses import address
from memoryhub.web.forms import parse_filled
from memoryhub.web.requests import WorkspaceRequest, for_reviewers

ROWS_SHOWN = 50


class Selection(BaseModel):
    action: BulkAction
    all: bool = False
    proposal: list[UUID] = Field(max_length=limits.PAGE_ITEMS)


@require_POST
@for_reviewers
def preview(request: WorkspaceRequest) -> HttpResponse:
    """The confirmation carries the ids, so that nothing that arrives after the preview is decided unseen."""
    wanted = parse_filled(InboxFilter, request.GET)
    asked = parse(Selection, request.POST.dict() | {"proposal": request.POST.getlist("proposal")})
    if not (asked.all or asked.proposal):
        messages.info(request, _("Select some proposals first."))
        return redirect(_inbox(request))
    ticked = access.visible_proposals(request.actor).open().filter(pk__in=asked.proposal)
    chosen = waiting(request.actor, wanted) if asked.all else ticked
    eligible = open_to_bulk(chosen, asked.action)
    counts = eligible.count_by_category()
    in_order = eligible.most_urgent_first()
    ids = list(in_order.values_list("pk", flat=True)[: limits.BULK_PROPOSALS])
    rows = [(one, handler_for(one).actions(one)[asked.action]) for one in in_order.with_items()[:ROWS_SHOWN]]
    context = {
        "approves": asked.action == "approve",
        "action": asked.action,
        "count": len(ids),
        "ids": " ".join(one.hex for one in ids),
        "counts": counts,
        "rows": rows,
        "not_shown": len(ids) - len(rows),
        "held_back": chosen.count() - sum(counts.values()),
        "over_limit": sum(counts.values()) - len(ids),
        "needs_backup": len(ids) > STEP,
        "inbox": _inbox(request),
    }
    return render(request, "bulk/preview.html", context)


@require_POST
@for_reviewers
def start(request: WorkspaceRequest) -> HttpResponse:
    fields = {"action": request.POST.get("action"), "proposal_ids": request.POST.get("proposals", "").split()}
    made = start_batch(parse(BatchDraft, fields), actor=request.actor)
    outcome = outcome_of(made)
    if made.is_running or outcome.skipped:
        return redirect(_page(request, "batch", made))
    message = ngettext("%(count)d proposal decided.", "%(count)d proposals decided.", outcome.decided)
    messages.success(request, message % {"count": outcome.decided}, extra_tags=_page(request, "undo_batch", made))
    return redirect(_inbox(request))


@require_safe
@for_reviewers
def batch(request: WorkspaceRequest, batch_id: UUID) -> HttpResponse:
    found = get_batch(request.actor, batch_id)
    context = {
        "batch": found,
        "outcome": outcome_of(found),
        "is_stalled": found.is_running and workers_are_stalled(),
        "undo": _page(request, "undo_batch", found),
        "inbox": _inbox(request),
    }
    return render(request, "bulk/batch.html", context)


@require_POST
@for_reviewers
def undo(request: WorkspaceRequest, batch_id: UUID) -> HttpResponse:
    try:
        undone = undo_batch(batch_id, actor=request.actor)
    except Outdated as refusal:
        messages.error(request, str(refusal))
        return redirect(_inbox(request))
    if undone.is_running or outcome_of(undone).standing:
        return redirect(_page(request, "batch", undone))
    messages.success(request, _("Undone."))
    return redirect(_inbox(request))


def _inbox(request: WorkspaceRequest) -> str:
    return address("inbox", request.actor, **parse_filled(InboxFilter, request.GET).model_dump())


def _page(request: WorkspaceRequest, name: str, batch: Batch) -> str:
    return address(name, request.actor, batch.id, **parse_filled(InboxFilter, request.GET).model_dump())


urlpatterns = [
    path("", preview, name="bulk"),
    path("start/", start, name="start_batch"),
    path("<uuid:batch_id>/", batch, name="batch"),
    path("<uuid:batch_id>/undo/", undo, name="undo_batch"),
]
