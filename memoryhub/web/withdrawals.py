"""The source and the period are in the query, and posting to that address confirms the plan that it showed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.formats import date_format
from django.utils.timezone import localtime, make_naive
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel

from memoryhub import limits
from memoryhub.accounts.tokens import get_token, revoke_token
from memoryhub.core import access
from memoryhub.core.access import Actor, working_tokens
from memoryhub.core.jobs import workers_are_stalled
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.models import Import, Signal, Token, Workspace
from memoryhub.schemas import parse
from memoryhub.schemas.administration import ConfirmedWithdrawal, WithdrawalTarget
from memoryhub.web.addresses import address
from memoryhub.web.changes import Changes, changes_between
from memoryhub.web.forms import MomentField, Paging, page_with_form, parse_filled, status_of
from memoryhub.web.previews import another_preview
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.withdrawals.plans import Effect, Step, WithdrawalPlan, plan_withdrawal
from memoryhub.withdrawals.tracing import Cause
from memoryhub.withdrawals.withdrawing import get_withdrawal, list_withdrawals, undo_withdrawal, withdraw

MOST_SHOWN = 100
PAGE_SIZE = 20
SOURCES = ("agent", "token_id", "source_ref", "import_id")


class Revocation(BaseModel):
    token_id: UUID
    withdrawal_id: UUID | None = None


class SourceForm(forms.Form):
    """The lists only suggest: history also names agents and imports that are gone."""

    agent = forms.CharField(label=gettext_lazy("Agent"), required=False, max_length=limits.LABEL, widget=forms.Select)
    token_id = forms.UUIDField(label=gettext_lazy("Token"), required=False, widget=forms.Select)
    source_ref = forms.CharField(
        label=gettext_lazy("Document"),
        required=False,
        strip=False,
        max_length=limits.REFERENCE,
        help_text=gettext_lazy("As a memory gives it under “Reference”."),
    )
    import_id = forms.UUIDField(label=gettext_lazy("Import"), required=False, widget=forms.Select)
    since = MomentField(label=gettext_lazy("From"))
    before = MomentField(label=gettext_lazy("Until"))
    keep_corroborated = forms.BooleanField(
        label=gettext_lazy("If another source also gave it"),
        required=False,
        widget=forms.Select(choices=[("", gettext_lazy("Withdraw it too")), ("True", gettext_lazy("Keep it"))]),
    )

    def __init__(self, data: Any, workspace: Workspace) -> None:
        super().__init__(data)
        tokens = workspace.tokens.select_related("agent", "membership__user").order_by("-id")
        runs = workspace.imports.filter(state__in=(Import.State.IMPORTED, Import.State.STOPPED))
        self._offer(
            "agent", ((name, name) for name in workspace.agents.order_by("name").values_list("name", flat=True))
        )
        self._offer("token_id", ((str(token.id), name_of_token(token)) for token in tokens))
        self._offer("import_id", ((str(run.id), name_of_import(run)) for run in runs))

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors and sum(bool(str(data[name] or "").strip()) for name in SOURCES) != 1:
            raise ValidationError(gettext_lazy("Choose one agent, token, document or import."))
        if data.get("since") and data.get("before") and data["since"] >= data["before"]:
            self.add_error("before", gettext_lazy("The period must begin before it ends."))
        return data

    def target(self) -> WithdrawalTarget:
        return parse(WithdrawalTarget, self.cleaned_data)

    def _offer(self, name: str, choices: Iterable[tuple[str, str]]) -> None:
        offered = {"": "—", **dict(choices)}
        if asked := self.data.get(name):
            offered.setdefault(asked, asked)
        self.fields[name].widget.choices = list(offered.items())


@page_with_form
@in_workspace
def withdraw_source(request: WorkspaceRequest) -> HttpResponse:
    actor = request.actor
    access.require_admin(actor)
    if response := another_preview(request, lambda choices: SourceForm(choices, actor.workspace)):
        return response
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
    context = {
        "form": form,
        "target": target,
        "refusal": refusal,
        "tokens": _tokens_of(actor, target.agent, target.token_id),
    }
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


def query_for(target: Mapping[str, Any]) -> dict[str, Any]:
    """A stored target as the form would send it. Its time inputs take no zone."""
    moments = {name: datetime.fromisoformat(target[name]) for name in ("since", "before") if name in target}
    return {**target, **{name: make_naive(moment).isoformat(timespec="seconds") for name, moment in moments.items()}}


def name_of_token(token: Token) -> str:
    holder = token.agent.name if token.agent else token.membership and token.membership.user.username
    return f"{holder} · {token.prefix}…"


def name_of_import(run: Import) -> str:
    return " · ".join(filter(None, [run.name, date_format(localtime(run.created_at), "SHORT_DATETIME_FORMAT")]))


urlpatterns = [
    path("", withdraw_source, name="withdraw"),
    path("revoke/", revoke, name="revoke_source"),
    path("<uuid:withdrawal_id>/", withdrawal, name="withdrawal"),
    path("<uuid:withdrawal_id>/undo/", undo, name="undo_withdrawal"),
]
