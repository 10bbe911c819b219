"""Erasing a memory, a conversation or a user."""

import re
from dataclasses import replace
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel

from memoryhub.backups.dropped_users import is_only_in_backups
from memoryhub.backups.erased import backups_with_erased_content, out_of_reach, uncatalogued_files
from memoryhub.core import access
from memoryhub.erasure.erasing import (
    erase_conversation,
    erase_memory,
    erase_user,
    erasure_of,
    erasure_of_user,
    get_erasure,
    is_finished,
    list_erasures,
)
from memoryhub.erasure.mentions import mentions_of_user, mentions_of_words, suggested_names
from memoryhub.erasure.reach import cited_conversations, reach_of_memory, reach_of_user, source_turns
from memoryhub.erasure.trash import list_emptied
from memoryhub.errors import Outdated
from memoryhub.models import Backup, Erasure, Memory
from memoryhub.schemas import parse
from memoryhub.schemas.erasures import MentionIds, UserPreview
from memoryhub.web.addresses import address
from memoryhub.web.forms import Paging, page_with_form, parse_filled, status_of
from memoryhub.web.requests import WorkspaceRequest, in_workspace

PAGE_SIZE = 50
SAMPLES = 5
COMMAS = re.compile("[,\uff0c\u3001]")


class Ticks(BaseModel):
    source: list[UUID]
    mention: MentionIds


class EmptiedQuery(Paging):
    id: UUID | None = None


@page_with_form
@in_workspace
def memory(request: WorkspaceRequest, memory_id: UUID) -> HttpResponse:
    actor, refusal, ticks = request.actor, None, _ticks(request)
    if request.method == "POST":
        try:
            made = erase_memory(
                memory_id, actor=actor, sources=ticks.source, mentions=ticks.mention, previewed=_seen(request)
            )
            return _done(request, made)
        except Outdated as outdated:
            refusal = outdated
    elif earlier := erasure_of(actor, memory_id):
        return _done(request, earlier)
    reach = reach_of_memory(actor, memory_id)
    turns = source_turns(actor.workspace, reach.memories)
    cited = [
        (one, [turn for turn in turns if turn.conversation_id == one.id])
        for one in cited_conversations(actor.workspace, reach.memories)
    ]
    context = {
        "memory_id": memory_id,
        "reach": reach,
        "has_left_the_trash": all(one.erased_at for one in reach.memories),
        "cited": cited,
        "mentions": mentions_of_words(actor, replace(reach, turns=turns)),
        "ticks": ticks,
        "refusal": refusal,
    }
    return render(request, "forgetting/memory.html", context, status=status_of(refusal=refusal))


@page_with_form
@in_workspace
def conversation(request: WorkspaceRequest, conversation_id: UUID) -> HttpResponse:
    if request.method == "POST":
        return _done(request, erase_conversation(conversation_id, actor=request.actor))
    if earlier := erasure_of(request.actor, conversation_id):
        return _done(request, earlier)
    found = access.get_conversation(request.actor, conversation_id, or_deleted=True)
    context = {"conversation": found, "has_left_the_trash": not found.turns.exists()}
    return render(request, "forgetting/conversation.html", context)


@require_POST
@in_workspace
def user(request: WorkspaceRequest) -> HttpResponse:
    """The preview is a POST too, which keeps the user's id and name out of the browser's history and a proxy's log."""
    actor, refusal, ticks, asked = request.actor, None, _ticks(request), _asked_user(request)
    user_id = asked.user_id.strip()
    is_in_backups = is_only_in_backups(actor, user_id)
    if "seen" in request.POST and "search" not in request.POST:
        try:
            made = erase_user(
                user_id, actor=actor, mentions=ticks.mention, previewed=_seen(request), is_in_backups=is_in_backups
            )
            return _done(request, made)
        except Outdated as outdated:
            refusal = outdated
    reach = reach_of_user(actor, user_id)
    earlier = erasure_of_user(actor, user_id, reach, is_in_backups=is_in_backups)
    is_known = bool(reach.first_stored_at or is_in_backups or earlier)
    names = suggested_names(actor, reach) if asked.names is None else asked.names
    context = {
        "user_id": user_id,
        "reach": reach,
        "earlier": earlier,
        "is_known": is_known,
        "is_in_backups": is_in_backups,
        "samples": actor.workspace.memories.filter(user_id__in=reach.labels, erased_at=None)[:SAMPLES],
        "tokens": actor.workspace.tokens.filter(pinned_user_id__in=[user_id, *reach.labels]).count(),
        "names": names,
        "mentions": mentions_of_user(actor, reach, [user_id, *names]) if is_known else None,
        "ticks": ticks,
        "refusal": refusal,
    }
    return render(request, "forgetting/user.html", context, status=status_of(refusal=refusal))


@require_safe
@in_workspace
def erasures(request: WorkspaceRequest) -> HttpResponse:
    page = list_erasures(request.actor, cursor=parse_filled(Paging, request.GET).cursor, limit=PAGE_SIZE)
    return render(request, "forgetting/erasures.html", {"page": page})


@require_safe
@in_workspace
def emptied(request: WorkspaceRequest) -> HttpResponse:
    asked = parse(EmptiedQuery, {name: value.strip() or None for name, value in request.GET.dict().items()})
    page = list_emptied(request.actor, only=asked.id, cursor=asked.cursor, limit=PAGE_SIZE)
    context = {"page": page, "rows": [(row, isinstance(row, Memory)) for row in page.items], "sought": asked.id}
    return render(request, "forgetting/emptied.html", context)


@require_safe
@in_workspace
def erasure(request: WorkspaceRequest, erasure_id: UUID) -> HttpResponse:
    found = get_erasure(request.actor, erasure_id)
    backups = backups_with_erased_content(found)
    context = {
        "erasure": found,
        "is_finished": is_finished(found),
        "backups": backups,
        "has_failed": any(backup.rewrite_error for backup in backups),
        "is_backing_up": Backup.objects.filter(state=Backup.State.RUNNING, created_at__lt=found.created_at).exists(),
        "uncatalogued": uncatalogued_files(),
        "out_of_reach": out_of_reach(found),
    }
    return render(request, "forgetting/erasure.html", context)


def _asked_user(request: WorkspaceRequest) -> UserPreview:
    typed = request.POST.get("names")
    names = None if typed is None else [name.strip() for name in COMMAS.split(typed) if name.strip()]
    return parse(UserPreview, {"user_id": request.POST.get("user_id", ""), "names": names})


def _ticks(request: WorkspaceRequest) -> Ticks:
    return parse(Ticks, {name: request.POST.getlist(name) for name in Ticks.model_fields})


def _seen(request: WorkspaceRequest) -> str:
    return request.POST.get("seen", "")


def _done(request: WorkspaceRequest, made: Erasure) -> HttpResponse:
    return redirect(address("erasure", request.actor, made.id))


urlpatterns = [
    path("memories/<uuid:memory_id>/erase/", memory, name="erase_memory"),
    path("archive/<uuid:conversation_id>/erase/", conversation, name="erase_conversation"),
    path("settings/erasures/", erasures, name="erasures"),
    path("settings/erasures/emptied/", emptied, name="emptied"),
    path("settings/erasures/user/", user, name="erase_user"),
    path("settings/erasures/<uuid:erasure_id>/", erasure, name="erasure"),
]
