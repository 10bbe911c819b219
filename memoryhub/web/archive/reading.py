"""Browsing and searching the archive, and one conversation's page."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from pydantic import Field

from memoryhub import access, engines, limits
from memoryhub.drafts.values import Label, QueryText
from memoryhub.queries.conversations import memories_from, preview_conversations, search_turns, turns_at
from memoryhub.web.excerpts import excerpt
from memoryhub.web.parsing import Paging, parse_filled
from memoryhub.web.requests import WorkspaceRequest, in_workspace

PAGE_SIZE = 50
TURNS_SHOWN = 100
MEMORIES_SHOWN = 20


class ArchiveQuery(Paging):
    q: QueryText = ""
    user_id: Label | None = None


class ConversationQuery(Paging):
    """The cursor pages its memories."""

    turn: int = Field(default=0, ge=0, lt=limits.CONVERSATION_TURNS)
    """Shows the page that holds this position."""


@require_safe
@in_workspace
def browse(request: WorkspaceRequest) -> HttpResponse:
    actor, wanted = request.actor, parse_filled(ArchiveQuery, request.GET)
    context: dict[str, object] = {"wanted": wanted, "archive_days": actor.workspace.policy.archive_days}
    if wanted.q.strip():
        page = search_turns(actor, wanted.q, user_id=wanted.user_id, cursor=wanted.cursor, limit=PAGE_SIZE)
        context |= {"page": page, "hits": [(turn, excerpt(turn.text, wanted.q)) for turn in page.items]}
    else:
        context["page"] = preview_conversations(actor, user_id=wanted.user_id, cursor=wanted.cursor, limit=PAGE_SIZE)
    return render(request, "archive/browse.html", context)


@require_safe
@in_workspace
def detail(request: WorkspaceRequest, conversation_id: UUID) -> HttpResponse:
    conversation = access.get_conversation(request.actor, conversation_id, or_deleted=True)
    query, turn_count = parse_filled(ConversationQuery, request.GET), conversation.turns.count()
    start = max(min(query.turn, turn_count - 1), 0) // TURNS_SHOWN * TURNS_SHOWN
    stop = start + TURNS_SHOWN
    context = {
        "conversation": conversation,
        "turn_count": turn_count,
        "turns": [] if conversation.deleted_at else turns_at(conversation, range(start, stop)),
        "earlier": start - TURNS_SHOWN if start else None,
        "later": stop if stop < turn_count else None,
        "can_draft": engines.chat() is not None,
        "page": memories_from(request.actor, conversation, cursor=query.cursor, limit=MEMORIES_SHOWN),
    }
    return render(request, "archive/detail.html", context)
