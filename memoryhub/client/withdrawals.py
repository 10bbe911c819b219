"""The routes by which an admin withdraws a source."""

from datetime import datetime
from typing import TypedDict, Unpack
from uuid import UUID

from memoryhub.client.arguments import Id, Moment
from memoryhub.client.calls import Call, Exchange, parse, path_to
from memoryhub.client.results import Result


class WithdrawalTarget(TypedDict, total=False):
    """Exactly one of the first four."""

    agent: str | None
    token_id: Id | None
    source_ref: str | None
    import_id: Id | None
    since: Moment | None
    before: Moment | None
    keep_corroborated: bool


class WithdrawalStep(Result):
    memory_id: UUID
    cause: str
    effect: str
    also_given_by: list[str]


class Reader(Result):
    name: str
    memories: int
    times: int
    last_at: datetime


class WithdrawalPlan(Result):
    steps: list[WithdrawalStep]
    signal_ids: list[UUID]
    conversation_ids: list[UUID]
    restored_conversation_ids: list[UUID]
    proposal_ids: list[UUID]
    recalled_by: list[Reader]
    digest: str


class Withdrawal(Result):
    id: UUID
    state: str
    done: int
    total: int
    skipped: int
    error: str


def preview_withdrawal(**target: Unpack[WithdrawalTarget]) -> Exchange[WithdrawalPlan]:
    """What a source wrote, what came of that, and who recalled it."""
    return parse(WithdrawalPlan, (yield Call("POST", "/withdrawals/preview", target)))


def withdraw(*, digest: str, **target: Unpack[WithdrawalTarget]) -> Exchange[Withdrawal]:
    """Takes the preview's `digest`. A worker makes a large withdrawal, and `withdrawal` tells how far it is."""
    return parse(Withdrawal, (yield Call("POST", "/withdrawals", {**target, "digest": digest})))


def withdrawal(withdrawal_id: Id) -> Exchange[Withdrawal]:
    return parse(Withdrawal, (yield Call("GET", path_to("withdrawals", withdrawal_id))))


def undo_withdrawal(withdrawal_id: Id) -> Exchange[Withdrawal]:
    return parse(Withdrawal, (yield Call("POST", path_to("withdrawals", withdrawal_id, "undo"))))
