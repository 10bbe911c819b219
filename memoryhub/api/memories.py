from http import HTTPStatus
from typing import Annotated, Any
from uuid import UUID

from ninja import Query, Router, Status
from pydantic import BaseModel, BeforeValidator, Field, PlainValidator

from memoryhub import limits
from memoryhub.api.auth import Request
from memoryhub.api.parsing import related_ids
from memoryhub.api.problems import Problem
from memoryhub.api.schemas import (
    MemoryOut,
    MemoryWithRelatedOut,
    PageOut,
    Paging,
    RefusedOut,
    RewrittenOut,
    SignalOut,
    UsageOut,
    VersionOut,
)
from memoryhub.core import access
from memoryhub.core.paging import Page
from memoryhub.erasure.erasing import erase_memory
from memoryhub.errors import Invalid, Refusal, TooLarge
from memoryhub.memories.deleting import delete_memory
from memoryhub.memories.editing import edit_memory, roll_back_memory
from memoryhub.memories.history import signals_of, versions_of
from memoryhub.memories.listing import list_memories, load_disputes
from memoryhub.memories.pieces import Rewritten, list_pieces, rewrite
from memoryhub.memories.related import load_related
from memoryhub.memories.remembering import Remembered, remember, remember_all
from memoryhub.memories.signals import give_signal
from memoryhub.memories.usage import Usage, usage_of
from memoryhub.models import Memory, Signal, Version
from memoryhub.schemas import MemoryChanges, MemoryDraft, MemoryFilter, SignalDraft, parse
from memoryhub.schemas.base import Draft
from memoryhub.schemas.erasures import MentionIds
from memoryhub.schemas.pieces import PieceFilter, Rewrite

router = Router(tags=["memories"])


class Removal(BaseModel):
    erase: bool = False
    sources: bool = False
    mentions: MentionIds = []


def _few_enough(items: object) -> object:
    if isinstance(items, list) and len(items) > limits.BATCH_ITEMS:
        raise TooLarge(f"A batch takes at most {limits.BATCH_ITEMS} items.")
    return items


def _draft_or_refusal(item: object) -> MemoryDraft | Refusal:
    try:
        return parse(MemoryDraft, item)
    except Refusal as refusal:
        return refusal


# Each item is checked by itself, so that one bad item does not fail the rest.
Item = Annotated[MemoryDraft | Refusal, PlainValidator(_draft_or_refusal, json_schema_input_type=MemoryDraft)]


class Batch(Draft):
    items: Annotated[list[Item], Field(max_length=limits.BATCH_ITEMS), BeforeValidator(_few_enough)]


class Rollback(BaseModel):
    to: int = Field(ge=1, le=2**31 - 1, description="The version to return to.")
    version: int = Field(description="The version that was read.")


@router.post("", response={200: MemoryWithRelatedOut | MemoryOut, 201: MemoryWithRelatedOut | MemoryOut})
def create_memory(
    request: Request, body: MemoryDraft, related: Annotated[int, Query(ge=0, le=limits.RELATED)] = 0
) -> Status[dict[str, Any]]:
    """Answers 201 for a new memory (`pending` if it is held), and 200 with the existing one for a repeat.

    With `related`, it also gives up to that many older memories that this one may replace or repeat.
    """
    ids = related_ids(request, body) if related else []
    outcome = remember(body, actor=request.auth)
    answer = dict(MemoryOut.model_validate(outcome.memory))
    if related:
        answer["related"] = load_related(outcome.memory, ids, limit=related, actor=request.auth)
    return Status(HTTPStatus.CREATED if outcome.created else HTTPStatus.OK, answer)


@router.post("/batch", response=PageOut[MemoryOut | RefusedOut])
def create_memories(request: Request, body: Batch) -> dict[str, Any]:
    """Answers in order, with a memory or an error for each item."""
    stored = iter(remember_all([one for one in body.items if isinstance(one, MemoryDraft)], actor=request.auth))
    outcomes = [one if isinstance(one, Refusal) else next(stored) for one in body.items]
    load_disputes(one.memory for one in outcomes if isinstance(one, Remembered))
    return {
        "items": [
            one.memory if isinstance(one, Remembered) else {"error": Problem.of(one.status, one)} for one in outcomes
        ]
    }


@router.get("", response=PageOut[MemoryOut])
def read_memories(request: Request, wanted: Query[MemoryFilter], paging: Query[Paging]) -> Page[Memory]:
    """Newest first. Labels match exactly."""
    return list_memories(request.auth, wanted, cursor=paging.cursor, limit=paging.limit)


@router.get("/pieces", response=PageOut[MemoryOut])
def read_pieces(request: Request, wanted: Query[PieceFilter], paging: Query[Paging]) -> Page[Memory]:
    """The active memories that make up the files or keys of one user and agent, oldest first."""
    return list_pieces(request.auth, wanted, cursor=paging.cursor, limit=paging.limit)


@router.put("/pieces", response=RewrittenOut)
def replace_pieces(request: Request, body: Rewrite) -> Rewritten:
    """Replaces a file or key in one transaction. Answers 409 if it is no longer as it was `read`."""
    return rewrite(body, actor=request.auth)


@router.get("/{uuid:memory_id}", response=MemoryOut)
def read_memory(request: Request, memory_id: UUID) -> Memory:
    return access.get_memory(request.auth, memory_id)


@router.patch("/{uuid:memory_id}", response={200: MemoryOut, 202: MemoryOut})
def change_memory(request: Request, memory_id: UUID, body: MemoryChanges) -> Status[Memory]:
    """Answers 202 and the unchanged memory if the change is held for review."""
    changed = edit_memory(memory_id, body, actor=request.auth)
    return Status(HTTPStatus.ACCEPTED if changed.held_as else HTTPStatus.OK, changed.memory)


@router.delete("/{uuid:memory_id}", response={202: MemoryOut, 204: None})
def remove_memory(request: Request, memory_id: UUID, query: Query[Removal]) -> Status[Memory | None]:
    """Answers 202 if the deletion is held for review.

    `erase`, for admins, removes the content for good; with `sources`, also the turns that it came from.
    """
    if not query.erase and (query.sources or query.mentions):
        raise Invalid(f"{'sources' if query.sources else 'mentions'}: This goes with erase=true.")
    if query.erase:
        erase_memory(memory_id, actor=request.auth, sources=query.sources, mentions=query.mentions)
    elif (changed := delete_memory(memory_id, actor=request.auth)).held_as:
        return Status(HTTPStatus.ACCEPTED, changed.memory)
    return Status(HTTPStatus.NO_CONTENT, None)


@router.get("/{uuid:memory_id}/versions", response=PageOut[VersionOut])
def read_versions(request: Request, memory_id: UUID, paging: Query[Paging]) -> Page[Version]:
    """Oldest first."""
    return versions_of(request.auth, memory_id, cursor=paging.cursor, limit=paging.limit)


@router.post("/{uuid:memory_id}/rollback", response=MemoryOut)
def roll_back(request: Request, memory_id: UUID, body: Rollback) -> Memory:
    """Makes a new version that equals an old one. For reviewers and admins."""
    return roll_back_memory(memory_id, to=body.to, version=body.version, actor=request.auth).memory


@router.post("/{uuid:memory_id}/signals", response=MemoryOut)
def create_signal(request: Request, memory_id: UUID, body: SignalDraft) -> Memory:
    return give_signal(memory_id, body, actor=request.auth).memory


@router.get("/{uuid:memory_id}/signals", response=PageOut[SignalOut])
def read_signals(request: Request, memory_id: UUID, paging: Query[Paging]) -> Page[Signal]:
    """The evidence behind both scores, oldest first."""
    return signals_of(request.auth, memory_id, cursor=paging.cursor, limit=paging.limit)


@router.get("/{uuid:memory_id}/usage", response=UsageOut)
def read_usage(request: Request, memory_id: UUID) -> Usage:
    return usage_of(access.get_memory(request.auth, memory_id))
