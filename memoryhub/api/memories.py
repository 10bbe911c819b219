from http import HTTPStatus
from typing import Annotated, Any
from uuid import UUID

from django.utils.translation import gettext as _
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
        raise TooLarge(_("A batch takes at most %(most)s items.") % {"most": limits.BATCH_ITEMS})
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

    With `related`, it also gives up to that many older memories that this one may replace or repeat, from all that
    its user can recall. That takes one embedding. A `user_id` in the metadata counts as the user, and an agent's source
    `confirmed` becomes `stated`. An identity line's `agent_id` defaults to the writing agent.

    A **repeat** of a memory that is:

    - active or pending: adds its source, tags and metadata, and takes the later expiry. If that agent's edit would be
      held, so are these.
    - merged: returns the survivor, unless that has been corrected or moved since.
    - superseded: makes a new memory, in conflict with the successor. It returns the old one if the write was observed
      before the decision, or is a guess or a document with no new `source_ref`. Another period or `replaces` overrides
      that, but not for what a reviewer called wrong. Against a person's choice, `replaces` must name the successor.
    - disabled, demoted or rejected: returns it as it is. It comes to the inbox once if the user stated it again, or a
      new `source_ref` gives it.
    - expired or deleted: makes a new memory.

    If a repeat's **period** overlaps or adjoins the memory's, the memory gets the earlier start and the repeat's end.
    A separate period makes a second memory, and the one that is over becomes `expired`. If neither is both over and
    free of review, the answer is 422: put the dates into the text.

    **`replaces`** supersedes a memory at once if the writer could have edited it unreviewed, and its words go on
    finding the new one. Otherwise it opens a conflict, as it does if the new memory has a narrower scope: a `user_id`
    that the old one lacks, or an `agent_id` or `run_id` that another writer's lacks. A held write's conflict opens when
    it is admitted. With a future `valid_from`, the old memory reads `superseded` but stays in force until then;
    deleting or disabling the new one beforehand makes it active again.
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
    """Replaces a file or key in one transaction. Answers 409 if it is no longer as it was `read`.

    Pieces are matched by `metadata.place`. The same words at another address or place are not a repeat.
    """
    return rewrite(body, actor=request.auth)


@router.get("/{uuid:memory_id}", response=MemoryOut)
def read_memory(request: Request, memory_id: UUID) -> Memory:
    return access.get_memory(request.auth, memory_id)


@router.patch("/{uuid:memory_id}", response={200: MemoryOut, 202: MemoryOut})
def change_memory(request: Request, memory_id: UUID, body: MemoryChanges) -> Status[Memory]:
    """Answers 202 and the unchanged memory if the change is held for review, and 409 if `version` is outdated.

    New words take the editor's name and the source that they give. They also move `valid_from`, unless the memory has
    an end or replaced another.
    """
    changed = edit_memory(memory_id, body, actor=request.auth)
    return Status(HTTPStatus.ACCEPTED if changed.held_as else HTTPStatus.OK, changed.memory)


@router.delete("/{uuid:memory_id}", response={202: MemoryOut, 204: None})
def remove_memory(request: Request, memory_id: UUID, query: Query[Removal]) -> Status[Memory | None]:
    """Answers 202 if the deletion is held for review.

    `erase`, for admins, removes the content for good; with `sources`, also the turns that it came from; with
    `mentions`, also those that its preview listed.
    """
    if not query.erase and (query.sources or query.mentions):
        field = "sources" if query.sources else "mentions"
        raise Invalid(_("%(field)s: This goes with erase=true.") % {"field": field})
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
    """Adds evidence. Only people give `confirmed` and `released`, and only the server `echoed`.

    A person's signal has the source `stated`. An agent's has `document` if it names a `source_ref`, or else `inferred`.
    `misled` and `contradicted` open a challenge. After a decision on a lesson, only a new `source_ref` opens another.
    """
    return give_signal(memory_id, body, actor=request.auth).memory


@router.get("/{uuid:memory_id}/signals", response=PageOut[SignalOut])
def read_signals(request: Request, memory_id: UUID, paging: Query[Paging]) -> Page[Signal]:
    """The evidence behind both scores, oldest first."""
    return signals_of(request.auth, memory_id, cursor=paging.cursor, limit=paging.limit)


@router.get("/{uuid:memory_id}/usage", response=UsageOut)
def read_usage(request: Request, memory_id: UUID) -> Usage:
    return usage_of(access.get_memory(request.auth, memory_id))
