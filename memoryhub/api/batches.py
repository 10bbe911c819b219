from http import HTTPStatus
from typing import Self
from uuid import UUID

from ninja import Router, Status
from pydantic import Field

from memoryhub.api.auth import Request
from memoryhub.api.schemas import Out
from memoryhub.core.stored_errors import translated
from memoryhub.models import Batch
from memoryhub.review.bulk import get_batch, outcome_of, start_batch, undo_batch
from memoryhub.schemas import BatchDraft

router = Router(tags=["proposals"])


class BatchOut(Out):
    id: UUID
    state: Batch.State
    decided: int
    undone: int
    skipped: int = Field(description="Out of date, already decided, or not to be approved in bulk.")
    error: str = Field(description="Why it stopped short, if it did.")

    @classmethod
    def of(cls, batch: Batch) -> Self:
        return cls(
            id=batch.id, state=Batch.State(batch.state), error=translated(batch.error), **vars(outcome_of(batch))
        )


@router.post("", response={200: BatchOut, 202: BatchOut})
def create_batch(request: Request, body: BatchDraft) -> Status[BatchOut]:
    """For reviewers and admins. Approves or rejects many proposals. Answers 202 if a worker will do it."""
    return _answer(start_batch(body, actor=request.auth))


@router.get("/{uuid:batch_id}", response=BatchOut)
def read_batch(request: Request, batch_id: UUID) -> BatchOut:
    return BatchOut.of(get_batch(request.auth, batch_id))


@router.post("/{uuid:batch_id}/undo", response={200: BatchOut, 202: BatchOut})
def create_batch_undo(request: Request, batch_id: UUID) -> Status[BatchOut]:
    return _answer(undo_batch(batch_id, actor=request.auth))


def _answer(batch: Batch) -> Status[BatchOut]:
    return Status(HTTPStatus.ACCEPTED if batch.is_running else HTTPStatus.OK, BatchOut.of(batch))
