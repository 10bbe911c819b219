"""Removing a conversation, and making memories of it."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memoryhub.actions.conversations import delete_conversation
from memoryhub.actions.drafting import request_drafts
from memoryhub.queries.conversations import get_turn
from memoryhub.web.addresses import address
from memoryhub.web.forms import page_with_form, posted
from memoryhub.web.memories.editing import adding_page
from memoryhub.web.memories.forms import TurnMemoryForm
from memoryhub.web.requests import WorkspaceRequest, for_reviewers
from memoryhub.web.undo import announce


@require_POST
@for_reviewers
def delete(request: WorkspaceRequest, conversation_id: UUID) -> HttpResponse:
    changeset = delete_conversation(conversation_id, actor=request.actor)
    page = address("conversation", request.actor, conversation_id)
    announce(request, _("Conversation deleted. Its memories stay."), changeset, undo_leads_to=page)
    return redirect(address("archive", request.actor))


@require_POST
@for_reviewers
def draft(request: WorkspaceRequest, conversation_id: UUID) -> HttpResponse:
    request_drafts(conversation_id, actor=request.actor)
    messages.success(request, _("Drafts requested. They will arrive in the inbox."))
    return redirect(address("conversation", request.actor, conversation_id))


@page_with_form
@for_reviewers
def remember_turn(request: WorkspaceRequest, conversation_id: UUID, position: int) -> HttpResponse:
    turn = get_turn(request.actor, conversation_id, position)
    conversation = turn.conversation
    initial = {
        "text": turn.text,
        "source_ref": turn.ref,
        "user_id": conversation.user_id,
        "agent_id": conversation.agent_id,
    }
    # A turn may be dated in the future, which a memory may not.
    origin = {
        "conversation_id": conversation.id,
        "run_id": conversation.run_id,
        "observed_at": min(turn.at, timezone.now()),
    }
    form = TurnMemoryForm(posted(request), initial=initial)
    return adding_page(request, form, "archive/remember.html", {"turn": turn}, **origin)
