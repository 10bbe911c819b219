from dataclasses import replace
from datetime import datetime
from http import HTTPStatus
from typing import Any, Literal
from uuid import UUID

from ninja import Query, Router, Status
from pydantic import Field

from memoryhub.api.auth import Request
from memoryhub.api.schemas import Out, PageOut, Paging
from memoryhub.backups.dropped_users import is_only_in_backups
from memoryhub.core.paging import Page
from memoryhub.erasure.erasing import erase_user, list_erasures
from memoryhub.erasure.mentions import Mentions, mentions_of_user, mentions_of_words, suggested_names
from memoryhub.erasure.reach import reach_of_memory, reach_of_user, source_turns
from memoryhub.models import Erasure
from memoryhub.schemas.erasures import ConfirmedUserErasure, UserPreview

router = Router(tags=["erasures"])


class ErasureOut(Out):
    id: UUID
    created_at: datetime
    actor_name: str
    counts: dict[str, int] = Field(description="Of `memories`, `conversations`, `turns` and `signals`.")


class MentionOut(Out):
    id: UUID
    kind: Literal["memory", "signal", "turn", "conversation"]
    excerpt: str
    kin_ids: list[UUID] = Field(description="The other memories that would go with it.")


class MentionsOut(Out):
    mentions: list[MentionOut] = Field(description="They stay, unless the erasure names them in `mentions`.")
    more_mentions: bool = Field(description="The search stopped early.")


class ErasurePlanOut(MentionsOut):
    memory_ids: list[UUID] = Field(description="The memory, and the others that would go with it.")
    turn_ids: list[UUID] = Field(description="What `sources=true` would add.")


class UserErasurePlanOut(MentionsOut):
    counts: dict[str, int] = Field(description="Of `memories`, `conversations`, `turns` and `signals`.")
    only_in_backups: bool = Field(description="A restore has dropped the user, whom backups still hold.")
    names: list[str] = Field(description="Those that were looked for, beside the id.")


@router.get("/memories/{uuid:memory_id}/erasure", response=ErasurePlanOut)
def preview_erasure(request: Request, memory_id: UUID) -> dict[str, Any]:
    """For admins. What erasing this memory would reach, and what else holds its words. It changes nothing."""
    reach = reach_of_memory(request.auth, memory_id)
    turns = source_turns(request.auth.workspace, reach.memories)
    return {
        "memory_ids": [memory.id for memory in reach.memories],
        "turn_ids": [turn.id for turn in turns],
        **_described(mentions_of_words(request.auth, replace(reach, turns=turns))),
    }


@router.post("/erasures/preview", response=UserErasurePlanOut)
def preview_user_erasure(request: Request, body: UserPreview) -> dict[str, Any]:
    """For admins. What erasing this user would reach, and what else names them. It changes nothing."""
    reach = reach_of_user(request.auth, body.user_id)
    names = suggested_names(request.auth, reach) if body.names is None else body.names
    return {
        "counts": reach.counts,
        "only_in_backups": is_only_in_backups(request.auth, body.user_id),
        "names": names,
        **_described(mentions_of_user(request.auth, reach, [body.user_id, *names])),
    }


def _described(found: Mentions) -> dict[str, Any]:
    mentions = [
        {"id": one.id, "kind": one.kind, "excerpt": one.excerpt, "kin_ids": [memory.id for memory in one.kin]}
        for one in found.items
    ]
    return {"mentions": mentions, "more_mentions": not found.is_complete}


@router.post("/erasures", response={201: ErasureOut})
def create_erasure(request: Request, body: ConfirmedUserErasure) -> Status[Erasure]:
    """For admins. Erases everything about a `user_id`, for good. Sent again, it gives the same erasure.

    Answers 404 for an unknown user.
    """
    is_in_backups = is_only_in_backups(request.auth, body.user_id)
    erasure = erase_user(body.user_id, actor=request.auth, mentions=body.mentions, is_in_backups=is_in_backups)
    return Status(HTTPStatus.CREATED, erasure)


@router.get("/erasures", response=PageOut[ErasureOut])
def read_erasures(request: Request, paging: Query[Paging]) -> Page[Erasure]:
    """For admins. Who erased, when and how much, newest first."""
    return list_erasures(request.auth, cursor=paging.cursor, limit=paging.limit)
