from datetime import datetime
from http import HTTPStatus
from typing import Annotated
from uuid import UUID

from ninja import Router, Status
from pydantic import AfterValidator, AliasPath, Field

from memoryhub.api.auth import Request
from memoryhub.api.schemas import Out
from memoryhub.core.stored_errors import translated
from memoryhub.models import Withdrawal
from memoryhub.schemas.administration import ConfirmedWithdrawal, WithdrawalTarget
from memoryhub.withdrawals.plans import Effect, WithdrawalPlan, plan_withdrawal
from memoryhub.withdrawals.tracing import Cause
from memoryhub.withdrawals.withdrawing import get_withdrawal, undo_withdrawal, withdraw

router = Router(tags=["withdrawals"])


class WithdrawalStepOut(Out):
    memory_id: UUID = Field(validation_alias=AliasPath("memory", "id"))
    cause: Cause = Field(validation_alias=AliasPath("trace", "cause"))
    effect: Effect
    also_given_by: list[str] = Field(description="Those who gave the same words independently, or reworded them.")


class ReaderOut(Out):
    name: str
    memories: int
    times: int
    last_at: datetime


class WithdrawalPlanOut(Out):
    steps: list[WithdrawalStepOut]
    signal_ids: list[UUID] = Field(description="These stop counting.")
    conversation_ids: list[UUID] = Field(description="These go to the trash.")
    restored_conversation_ids: list[UUID] = Field(description="The source deleted these, and they come back.")
    proposal_ids: list[UUID] = Field(description="The changes that the source asked for. Their cards close.")
    recalled_by: list[ReaderOut]
    digest: str


class WithdrawalOut(Out):
    id: UUID
    state: Withdrawal.State
    done: int = Field(validation_alias="position")
    total: int
    skipped: int = Field(description="Left as they were, because they had changed meanwhile.")
    error: Annotated[str, AfterValidator(translated)] = Field(description="Why it stopped short, if it did.")


@router.post("/preview", response=WithdrawalPlanOut)
def preview_withdrawal(request: Request, body: WithdrawalTarget) -> WithdrawalPlan:
    """For admins. What a source wrote, what came of that, and who recalled it. It changes nothing."""
    return plan_withdrawal(request.auth, body)


@router.post("", response={200: WithdrawalOut, 202: WithdrawalOut})
def create_withdrawal(request: Request, body: ConfirmedWithdrawal) -> Status[Withdrawal]:
    """For admins. Answers 409 if the preview no longer holds, and 202 if a worker will check and do it."""
    return _answer(withdraw(body, previewed=body.digest, actor=request.auth))


@router.get("/{uuid:withdrawal_id}", response=WithdrawalOut)
def read_withdrawal(request: Request, withdrawal_id: UUID) -> Withdrawal:
    return get_withdrawal(request.auth, withdrawal_id)


@router.post("/{uuid:withdrawal_id}/undo", response={200: WithdrawalOut, 202: WithdrawalOut})
def create_withdrawal_undo(request: Request, withdrawal_id: UUID) -> Status[Withdrawal]:
    return _answer(undo_withdrawal(withdrawal_id, actor=request.auth))


def _answer(withdrawal: Withdrawal) -> Status[Withdrawal]:
    return Status(HTTPStatus.ACCEPTED if withdrawal.is_running else HTTPStatus.OK, withdrawal)
