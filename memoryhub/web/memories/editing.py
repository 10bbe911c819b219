"""Changes that a person makes to one memory."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memoryhub.core import access
from memoryhub.errors import InTheWay, Invalid, Outdated, Refusal
from memoryhub.memories.deleting import delete_memory
from memoryhub.memories.editing import Changed, edit_memory, roll_back_memory
from memoryhub.memories.history import version_of
from memoryhub.memories.remembering import remember
from memoryhub.memories.signals import give_signal
from memoryhub.models import Memory
from memoryhub.reports.adoption import concepts_of
from memoryhub.schemas import MemoryChanges, MemoryDraft, SignalDraft, parse
from memoryhub.vocabulary import SignalKind, Status
from memoryhub.web.addresses import address
from memoryhub.web.changes import changes_between
from memoryhub.web.forms import Read, VersionNumber, page_with_form, parse_filled, posted, status_of, writer_of
from memoryhub.web.memories.forms import CorrectionForm, ExpiryForm, NewMemoryForm, flattened, folded_fields, nested
from memoryhub.web.memories.views import memory_page
from memoryhub.web.problems import sentence_of
from memoryhub.web.requests import View, WorkspaceRequest, for_reviewers
from memoryhub.web.undo import announce


class Rollback(Read):
    to: VersionNumber


@page_with_form
@for_reviewers
def add(request: WorkspaceRequest) -> HttpResponse:
    return adding_page(request, NewMemoryForm(posted(request)), "memories/add.html", {})


def adding_page(
    request: WorkspaceRequest, form: NewMemoryForm, template: str, context: dict[str, Any], **origin: object
) -> HttpResponse:
    """`origin` holds fields of the memory that the form does not ask for."""
    fault = None
    if form.is_valid():
        try:
            fields = nested(form.cleaned_data) | origin | {"user_id": form.cleaned_data["user_id"] or None}
            outcome = remember(parse(MemoryDraft, fields), actor=writer_of(request))
        except Invalid as refusal:
            fault = refusal
            form.add_error(None, sentence_of(refusal))
        else:
            messages.success(request, _("Memory added.") if outcome.created else _("This was already remembered."))
            return redirect(address("memory", request.actor, outcome.memory.id))
    folded = folded_fields(concepts_of(request.actor.workspace))
    return render(
        request, template, {"form": form, "folded": folded, "fault": fault, **context}, status=status_of(form)
    )


@page_with_form
@for_reviewers
def correct(request: WorkspaceRequest, memory_id: UUID) -> HttpResponse:
    memory = access.get_memory(request.actor, memory_id)
    if request.method != "POST":
        return _correction_page(request, memory, CorrectionForm(initial=flattened(memory)), version=memory.version)
    number = parse_filled(Read, request.POST).version
    if number <= memory.workspace.version_floor and not memory.versions.filter(number=number).exists():
        return _correction_after_a_restore(request, memory)
    read = version_of(memory, number)
    form, fault = CorrectionForm(request.POST, initial=flattened(read)), None
    if form.is_valid():
        try:
            shown = {"source": read.source, "source_ref": read.source_ref}
            changed = _edit(request, memory, read.number, nested(shown | _edited(form), onto=read))
            return done(request, changed, _("Memory corrected."))
        except Invalid as refusal:
            fault = refusal
            form.add_error(None, sentence_of(refusal))
        except InTheWay as refusal:
            return _correction_page(request, memory, form, refusal, version=read.number)
        except Outdated as refusal:
            # Only what was typed carries over, so that saving again does not revert someone else's change.
            memory = access.get_memory(request.actor, memory_id)
            rebased = CorrectionForm(initial=flattened(memory) | _edited(form))
            since = changes_between(read.content(), memory.content())
            return _correction_page(request, memory, rebased, refusal, version=memory.version, since=since)
    return _correction_page(request, memory, form, Invalid(_("Nothing was saved.")), version=read.number, fault=fault)


def _correction_after_a_restore(request: WorkspaceRequest, memory: Memory) -> HttpResponse:
    """The version that was being edited is gone, so the whole draft is kept."""
    refusal = Outdated(
        _("Nothing was saved: a backup was restored while you were editing. The memory now says: “%(text)s”")
        % {"text": memory.text}
    )
    form = CorrectionForm(request.POST, initial=flattened(memory))
    return _correction_page(request, memory, form, refusal, version=memory.version)


def on_memory_page(change: Callable[[WorkspaceRequest, Memory, int], HttpResponse]) -> View:
    """For the small forms on a memory's page. A refusal is shown there, above the memory as it now is."""

    @wraps(change)
    def view(request: WorkspaceRequest, memory_id: UUID) -> HttpResponse:
        memory = access.get_memory(request.actor, memory_id)
        try:
            return change(request, memory, parse_filled(Read, request.POST).version)
        except (Invalid, Outdated) as refusal:
            return memory_page(request, memory_id, refusal)

    return require_POST(for_reviewers(view))


@on_memory_page
def disable(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return done(request, _edit(request, memory, version, {"status": Status.DISABLED}), _("Memory disabled."))


@on_memory_page
def activate(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    changed = _edit(request, memory, version, {"status": Status.ACTIVE})
    outcomes: dict[str, str] = {
        Status.ACTIVE: _("Memory is active again."),
        Status.PENDING: _("Memory is back in the inbox."),
    }
    return done(request, changed, outcomes.get(changed.memory.status, _("Memory restored, with the status it had.")))


@on_memory_page
def pin(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return done(request, _edit(request, memory, version, {"pinned": True}), _("Pinned. It is now in every context."))


@on_memory_page
def unpin(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return done(request, _edit(request, memory, version, {"pinned": False}), _("Unpinned."))


@on_memory_page
def set_expiry(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    form = ExpiryForm(request.POST, initial=version_of(memory, version).content())
    if not form.is_valid():
        raise Invalid(_("The expiry must be a date and time, such as 2027-03-04 09:30."))
    return done(request, _edit(request, memory, version, _edited(form)), _("Expiry saved."))


@on_memory_page
def delete(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return done(
        request, delete_memory(memory.id, version=version, actor=request.actor), _("Memory moved to the trash.")
    )


@on_memory_page
def roll_back(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    to = parse_filled(Rollback, request.POST).to
    changed = roll_back_memory(memory.id, to=to, version=version, actor=request.actor)
    return done(request, changed, _("Rolled back to version %(number)d.") % {"number": to})


def done(request: WorkspaceRequest, changed: Changed, message: str) -> HttpResponse:
    page = address("memory", request.actor, changed.memory.id)
    announce(request, message, changed.changeset, undo_leads_to=page)
    return redirect(page)


def _edit(request: WorkspaceRequest, memory: Memory, version: int, values: dict[str, Any]) -> Changed:
    return edit_memory(memory.id, parse(MemoryChanges, {"version": version, **values}), actor=writer_of(request))


def _edited(form: forms.Form) -> dict[str, Any]:
    return {name: form.cleaned_data[name] for name in form.changed_data}


def _correction_page(
    request: WorkspaceRequest, memory: Memory, form: CorrectionForm, refusal: Refusal | None = None, **more: object
) -> HttpResponse:
    folded = folded_fields(concepts_of(request.actor.workspace))
    context = {"memory": memory, "form": form, "folded": folded, "refusal": refusal, **more}
    return render(request, "memories/correct.html", context, status=status_of(refusal=refusal))


@on_memory_page
def confirm(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return _give(request, memory, version, SignalKind.CONFIRMED, _("Confirmed as true. Its importance is unchanged."))


@on_memory_page
def protect(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return _give(request, memory, version, SignalKind.MATTERS, _("Protected. Its trust is unchanged."))


@on_memory_page
def release(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return _give(request, memory, version, SignalKind.RELEASED, _("It no longer matters. Its trust is unchanged."))


def _give(request: WorkspaceRequest, memory: Memory, version: int, kind: SignalKind, message: str) -> HttpResponse:
    return done(request, give_signal(memory.id, SignalDraft(kind=kind), actor=request.actor, version=version), message)
