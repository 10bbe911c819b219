"""What the hub answers to those who review and administer."""

from datetime import datetime
from uuid import UUID

from memoryhub.client.results import Result


class Comment(Result):
    id: UUID
    proposal_id: UUID
    text: str | None
    author: str
    created_at: datetime


class Batch(Result):
    id: UUID
    state: str
    decided: int
    undone: int
    skipped: int
    error: str


class Policy(Result):
    review_everything: bool
    grace_days: int
    open_housekeeping_cards: int
    prune_below_trust: float
    spare_from_importance: float
    unused_days: int
    unconfirmed_days: int
    memory_budget: int | None
    identity_tokens: int
    archive_days: int | None
    trash_days: int
    sensitivity: dict[str, str]
    autopilot: dict[str, float]


class RewindStep(Result):
    memory_id: UUID
    effect: str
    to_version: int | None


class RewindPlan(Result):
    steps: list[RewindStep]
    skipped: list[RewindStep]
    digest: str


class Change(Result):
    change_id: UUID


class ErasurePlan(Result):
    memory_ids: list[UUID]
    turn_ids: list[UUID]


class Erasure(Result):
    id: UUID
    created_at: datetime
    actor_name: str
    counts: dict[str, int]


class AuditEntry(Result):
    id: UUID
    created_at: datetime
    event: str
    actor_kind: str
    actor_name: str
    token_id: UUID | None
    ids: list[str]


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
