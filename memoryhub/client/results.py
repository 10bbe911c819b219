"""What the hub answers. A later hub may add fields, which are kept, and kinds or statuses, which are plain text."""

from datetime import datetime
from typing import Any, Generic, TypeVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict

Item = TypeVar("Item")


class Result(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)


class Page(Result, Generic[Item]):
    items: list[Item]
    next: str | None = None


class Problem(Result):
    status: int
    detail: str


class Refused(Result):
    error: Problem


class Lesson(Result):
    stage: str
    went_wrong: str
    cases: list[str]
    traces: list[UUID]
    derived_from: list[UUID]


class Question(Result):
    raw_value: str
    readings: list[str]
    settled_by: str


class Scoped(Result):
    user_id: str | None
    agent_id: str | None
    run_id: str | None


class Content(Scoped):
    text: str
    kind: str
    tier: str
    status: str
    source: str
    source_ref: str | None
    address: str | None = None
    conversation_id: UUID | None
    basis: str | None
    applies_when: str | None
    observed_at: datetime
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    expires_at: datetime | None
    pinned: bool = False
    tags: list[str]
    metadata: dict[str, Any]
    lesson: Lesson | None
    question: Question | None
    arc: str | None
    position: int | None
    successor_id: UUID | None
    version: int
    author: str
    created_at: datetime


class Memory(Content):
    id: UUID
    trust: float
    importance: float
    stance: str
    protected: bool
    validated: bool
    conflicts_with: list[UUID]
    source_deleted: bool
    updated_at: datetime


class Related(Result):
    id: UUID
    text: str
    version: int


class Written(Memory):
    """A memory as a write left it."""

    held: bool
    """The write waits for a reviewer: a new memory is `pending`, and one that was to change has not yet."""
    related: list[Related] = []


class Forgotten(Result):
    held: bool
    """The deletion waits for a reviewer, and until then the memory stays."""


class Version(Content):
    author_kind: str
    written_by: str
    event: str
    note: str | None


class Signal(Result):
    kind: str
    source: str
    source_ref: str | None
    note: str | None
    author: str
    at: datetime
    held: bool


class Usage(Result):
    recalled: int
    last_recalled_at: datetime | None
    helped: int
    misled: int


class Conversation(Scoped):
    id: UUID
    ref: str | None
    title: str | None
    started_at: datetime
    created_at: datetime


class Archived(Conversation):
    secrets_masked: int = 0
    memories: list[Memory] = []
    proposal_ids: list[UUID] = []
    drafting: bool = False


class Turn(Result):
    id: UUID
    conversation_id: UUID
    text: str
    speaker: str
    at: datetime
    ref: str | None


class RecalledMemory(Memory):
    score: float
    may_be_replaced_by: list[UUID] = []


class RecalledTurn(Turn):
    score: float


class Context(Result):
    text: str
    items: list[RecalledMemory | RecalledTurn]
    tokens: int
    left_out: list[UUID]


class Identity(Result):
    agent_id: str
    lines: list[Memory]
    tokens: int
    budget: int


class Proposal(Result):
    id: UUID
    kind: str
    status: str
    memory_ids: list[UUID]
    versions: list[int]
    conversation_ids: list[UUID]
    user_id: str | None
    rule: str
    reason: str
    outcome: str
    details: dict[str, Any]
    confidence: float
    actions: list[str]
    results: dict[str, str]
    assignee: str | None
    snoozed_until: datetime | None
    created_at: datetime
    closed_at: datetime | None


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
    people: list[str]
    is_withdrawn: bool


class RewindPlan(Result):
    steps: list[RewindStep]
    skipped: list[RewindStep]
    digest: str


class Change(Result):
    change_id: UUID


class Mention(Result):
    id: UUID
    kind: str
    excerpt: str
    kin_ids: list[UUID]


class ErasurePlan(Result):
    memory_ids: list[UUID]
    turn_ids: list[UUID]
    mentions: list[Mention]
    more_mentions: bool


class UserErasurePlan(Result):
    counts: dict[str, int]
    only_in_backups: bool
    names: list[str]
    mentions: list[Mention]
    more_mentions: bool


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
