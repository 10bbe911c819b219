"""The source and the period are in the query, and posting to that address confirms the plan that it showed."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.tokens import revoke_token
from memoryhub.actions.withdrawing import undo_withdrawal, withdraw
from memoryhub.drafts import parse
from memoryhub.drafts.withdrawing import ConfirmedWithdrawal
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.models import Signal, Token
from memoryhub.queries.jobs import workers_are_stalled
from memoryhub.queries.tokens import get_token, working_tokens
from memoryhub.queries.withdrawals import (
    Cause,
    Effect,
    Step,
    WithdrawalPlan,
    get_withdrawal,
    list_withdrawals,
    plan_withdrawal,
)
from memoryhub.web.addresses import address
from memoryhub.web.changes import Changes, changes_between
from memoryhub.web.forms import page_with_form, status_of
from memoryhub.web.parsing import Paging, parse_filled
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.web.withdrawing.forms import SourceForm, query_for

MOST_SHOWN = 100
PAGE_SIZE = 20


class Revocation(BaseModel):
    token_id: UUID
    withdrawal_id: UUID | None = None


@page_with_form
@in_workspace
def withdraw_source(request: WorkspaceRequest) -> HttpResponse:
    actor = request.actor
    access.require_admin(actor)
    form = SourceForm(request.GET if request.GET.keys() & SourceForm.base_fields else None, actor.workspace)
    if not form.is_valid():
        earlier = list_withdrawals(actor, cursor=parse_filled(Paging, request.GET).cursor, limit=PAGE_SIZE)
        return render(request, "withdrawing/page.html", {"form": form, "page": earlier}, status=status_of(form))
    target = form.target()
    refusal: Refusal | None = None
    if request.method == "POST":
        try:
            digest = parse(ConfirmedWithdrawal, {**dict(target), "digest": request.POST.get("digest", "")}).digest
            return redirect(address("withdrawal", actor, withdraw(target, previewed=digest, actor=actor).id))
        except (Invalid, Outdated) as error:
            refusal = error
    context = {"form": form, "refusal": refusal, "tokens": _tokens_of(actor, target.agent, target.token_id)}
    context |= _preview(actor, plan_withdrawal(actor, target))
    return render(request, "withdrawing/page.html", context, status=status_of(refusal=refusal))


@require_POST
@in_workspace
def revoke(request: WorkspaceRequest) -> HttpResponse:
    """Leads back to the preview, or to the withdrawal, that offered it."""
    access.require_admin(request.actor)
    actor, asked = request.actor, parse_filled(Revocation, request.POST)
    revoke_token(get_token(actor, asked.token_id), actor=actor)
    messages.success(request, _("Token revoked."))
    if asked.withdrawal_id:
        return redirect(address("withdrawal", actor, asked.withdrawal_id))
    return redirect(address("withdraw", actor, **request.GET.dict()))


@require_safe
@in_workspace
def withdrawal(request: WorkspaceRequest, withdrawal_id: UUID) -> HttpResponse:
    found = get_withdrawal(request.actor, withdrawal_id)
    context = {
        "withdrawal": found,
        "again": address("withdraw", request.actor, **query_for(found.target)),
        "tokens": _tokens_of(request.actor, found.target.get("agent", ""), found.target.get("token_id")),
        "is_stalled": found.is_running and workers_are_stalled(),
    }
    return render(request, "withdrawing/withdrawal.html", context)


@require_POST
@in_workspace
def undo(request: WorkspaceRequest, withdrawal_id: UUID) -> HttpResponse:
    undo_withdrawal(withdrawal_id, actor=request.actor)
    return redirect(address("withdrawal", request.actor, withdrawal_id))


def _tokens_of(actor: Actor, agent: str, token_id: UUID | None) -> QuerySet[Token]:
    """Those with which the source can still write."""
    tokens = working_tokens(actor.workspace).select_related("agent", "membership__user").order_by("id")
    return tokens.filter(pk=token_id) if token_id else tokens.filter(agent__name=agent)


def _preview(actor: Actor, plan: WithdrawalPlan) -> dict[str, Any]:
    counts = Counter(step.effect for step in plan.steps)
    shown = sorted(plan.steps, key=_interest, reverse=True)[:MOST_SHOWN]
    conversations = [*plan.restored_conversation_ids, *plan.conversation_ids]
    signals = Signal.objects.filter(pk__in=plan.signal_ids[:MOST_SHOWN]).select_related("memory")
    return {
        "plan": plan,
        "counts": {effect.value: counts[effect] for effect in Effect},
        "corroborated": sum(bool(step.also_given_by) for step in plan.steps),
        "steps": [(step, _changes_in(step)) for step in shown],
        "signals": signals.order_by("id"),
        "all_conversations": conversations,
        "conversations": actor.workspace.conversations.filter(pk__in=conversations[:MOST_SHOWN]).order_by("id"),
        "most": MOST_SHOWN,
    }


def _interest(step: Step) -> tuple[bool, ...]:
    """What the source simply wrote is usually the most and tells the least, so that is what gets cut off."""
    return bool(step.also_given_by), step.effect != Effect.KEEP, step.trace.cause != Cause.WRITTEN


def _changes_in(step: Step) -> Changes | None:
    now = step.memory.content()
    return changes_between(now, now | step.changes) if step.changes and step.trace.origins else None
