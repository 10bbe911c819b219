"""What concerns the token's workspace as a whole."""

from http import HTTPStatus
from typing import Any
from uuid import UUID

from ninja import Router, Status
from pydantic import Field

from memoryhub.api.auth import Request
from memoryhub.api.schemas import Out
from memoryhub.review.decisions import undo_changeset
from memoryhub.review.policy import update_policy
from memoryhub.schemas import RewindTarget
from memoryhub.schemas.policy import Policy
from memoryhub.withdrawals.rewinding import Effect, Step, plan_rewind, rewind

router = Router(tags=["workspace"])


class ConfirmedRewind(RewindTarget):
    digest: str = Field(description="From the preview.")


class RewindStepOut(Out):
    memory_id: UUID
    effect: Effect
    to_version: int | None
    people: list[str] = Field(description="The members who wrote, changed, confirmed or decided on it since.")
    is_withdrawn: bool = Field(description="It is skipped, since going back would undo a withdrawal.")


class RewindPlanOut(Out):
    steps: list[RewindStepOut]
    skipped: list[RewindStepOut] = Field(description="Withdrawn since, or another memory says what these did.")
    digest: str


class ChangeOut(Out):
    change_id: UUID


@router.get("/policy", response=Policy)
def read_policy(request: Request) -> Policy:
    return request.auth.workspace.policy


@router.patch("/policy", response=Policy)
def change_policy(request: Request, body: Policy) -> Policy:
    """For admins. Only the fields that are given change. `sensitivity` and `autopilot` are replaced whole."""
    return update_policy(body.model_dump(exclude_unset=True), actor=request.auth)


@router.post("/rewind/preview", response=RewindPlanOut)
def preview_rewind(request: Request, body: RewindTarget) -> dict[str, Any]:
    """For admins. What rolling back to a moment would change. It changes nothing."""
    plan = plan_rewind(request.auth, body)
    skipped = [*map(_step, plan.skipped), *(_step(step, is_withdrawn=True) for step in plan.withdrawn)]
    return {"steps": list(map(_step, plan.steps)), "skipped": skipped, "digest": plan.digest}


@router.post("/rewind", response=ChangeOut)
def create_rewind(request: Request, body: ConfirmedRewind) -> ChangeOut:
    """For admins. Answers 409 if the preview no longer holds."""
    return ChangeOut(change_id=rewind(body, previewed=body.digest, actor=request.auth).id)


@router.post("/changes/{uuid:change_id}/undo", response={204: None})
def create_change_undo(request: Request, change_id: UUID) -> Status[None]:
    """Takes a rewind's `change_id`, or the last id of a `memory.replaced` audit entry."""
    undo_changeset(change_id, actor=request.auth)
    return Status(HTTPStatus.NO_CONTENT, None)


def _step(step: Step, *, is_withdrawn: bool = False) -> RewindStepOut:
    return RewindStepOut(
        memory_id=step.memory.id,
        effect=step.effect,
        to_version=step.then.number if step.then else None,
        people=step.people,
        is_withdrawn=is_withdrawn,
    )
