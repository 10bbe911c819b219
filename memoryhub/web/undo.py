"""Undo in place of dialogs: a change is made at once, and its toast offers to take it back."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memoryhub.errors import InTheWay, Outdated
from memoryhub.models import Changeset
from memoryhub.review.decisions import undo_changeset
from memoryhub.web.addresses import address, is_local
from memoryhub.web.requests import WorkspaceRequest, in_workspace


def announce(request: WorkspaceRequest, message: str, changeset: Changeset | None, *, undo_leads_to: str) -> None:
    """The message travels in a cookie, so it must hold no memory text."""
    if changeset is None:
        messages.info(request, _("Nothing was changed."))
    else:
        messages.success(request, message, extra_tags=address("undo", request.actor, changeset.id, next=undo_leads_to))


@require_POST
@in_workspace
def undo(request: WorkspaceRequest, changeset_id: UUID) -> HttpResponse:
    try:
        undo_changeset(changeset_id, actor=request.actor)
    except InTheWay as refusal:
        why = _("This cannot be undone, because of a later change to a memory.")
        link = address("memory", request.actor, refusal.memory_id)
        messages.error(request, format_html('{} <a href="{}">{}</a>', why, link, _("Open that memory")))
    except Outdated as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("Undone."))
    destination = request.GET.get("next", "")
    return redirect(destination if is_local(destination) else address("inbox", request.actor))
