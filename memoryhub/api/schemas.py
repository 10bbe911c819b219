"""What the API answers. What it takes is in `memoryhub.schemas`."""

from datetime import datetime
from typing import Annotated, Any, Generic, Self, TypeVar
from uuid import UUID

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from memoryhub import limits
from memoryhub.api.problems import Problem
from memoryhub.models import Proposal
from memoryhub.review.kinds import handler_for
from memoryhub.schemas import LessonDetails, QuestionDetails
from memoryhub.schemas.values import Label
from memoryhub.vocabulary import (
    ActorKind,
    Event,
    Kind,
    ProposalKind,
    ProposalStatus,
    SignalKind,
    Source,
    Stance,
    Status,
    Tier,
)

Item = TypeVar("Item")

NullIfUnset = Annotated[str | None, AfterValidator(lambda value: value or None)]
NullIfEmpty = BeforeValidator(lambda value: value or None)
Score = Annotated[float, AfterValidator(lambda value: round(value, 4))]


class Paging(BaseModel):
    cursor: UUID | None = Field(default=None, description="The `next` of the page before.")
    limit: int = Field(default=50, ge=1, le=limits.PAGE_ITEMS)


class ProposalQuery(Paging):
    status: ProposalStatus = ProposalStatus.OPEN
    kind: ProposalKind | None = None


class ConversationQuery(Paging):
    user_id: Label | None = None


class Out(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class PageOut(Out, Generic[Item]):
    items: list[Item]
    next: UUID | None = None


class ScopeOut(Out):
    user_id: NullIfUnset
    agent_id: NullIfUnset
    run_id: NullIfUnset


class ContentOut(ScopeOut):
    text: str
    kind: Kind
    tier: Tier
    status: Status = Field(validation_alias=AliasChoices("current_status", "status"))
    source: Source
    source_ref: NullIfUnset
    conversation_id: UUID | None
    basis: NullIfUnset
    applies_when: NullIfUnset
    observed_at: datetime
    valid_from: datetime | None = Field(validation_alias=AliasChoices("known_start", "valid_from"))
    valid_until: datetime | None
    expires_at: datetime | None
    pinned: bool = Field(description="A reviewer has made it part of every context.")
    tags: list[str]
    metadata: dict[str, Any]
    lesson: Annotated[LessonDetails | None, NullIfEmpty]
    question: Annotated[QuestionDetails | None, NullIfEmpty]
    arc: NullIfUnset
    position: int | None = Field(description="Its place in an identity, if a person has placed it.")
    successor_id: UUID | None = Field(description="What it was merged into or superseded by.")
    address: NullIfUnset = Field(description="The file or key of which it is a piece.")
    created_at: datetime


class MemoryOut(ContentOut):
    id: UUID
    author: str = Field(validation_alias=AliasChoices("author_name", "author"), description="Whose words these are.")
    version: int
    trust: Score
    importance: Score
    stance: Stance
    protected: bool
    validated: bool = Field(description="An experience that has helped on cases that it was not drawn from.")
    conflicts_with: list[UUID]
    source_deleted: bool
    updated_at: datetime


class RelatedOut(Out):
    id: UUID
    text: str
    version: int


class MemoryWithRelatedOut(MemoryOut):
    related: list[RelatedOut] = Field(description="Older memories that it may replace or repeat, likeliest first.")


class VersionOut(ContentOut):
    version: int = Field(validation_alias=AliasChoices("number", "version"))
    author: str = Field(validation_alias=AliasChoices("actor_name", "author"), description="Who made this version.")
    author_kind: ActorKind = Field(validation_alias=AliasChoices("actor_kind", "author_kind"))
    written_by: str = Field(
        validation_alias=AliasChoices("author_name", "written_by"), description="Whose words it has."
    )
    event: Event
    note: NullIfUnset


class SignalOut(Out):
    kind: SignalKind
    source: Source
    source_ref: NullIfUnset
    note: NullIfUnset
    author: str = Field(validation_alias=AliasChoices("actor_name", "author"))
    at: datetime
    held: bool = Field(description="A doubt about a person's word: it went to the inbox, and moved no score.")


class UsageOut(Out):
    recalled: int = Field(description="In the last 180 days.")
    last_recalled_at: datetime | None
    helped: int
    misled: int


class RefusedOut(Out):
    error: Problem


class RewrittenOut(Out):
    held: int = Field(description="The writes, edits and deletions that wait for a reviewer.")
    declined: int = Field(description="Those that were left out, because a reviewer has already decided against them.")


class TurnOut(Out):
    id: UUID
    conversation_id: UUID
    text: str
    speaker: str
    at: datetime
    ref: NullIfUnset


class ConversationOut(ScopeOut):
    id: UUID
    ref: NullIfUnset
    title: NullIfUnset
    started_at: datetime
    created_at: datetime


class ArchivedOut(ConversationOut):
    secrets_masked: int = Field(default=0, description="How many secrets were replaced by `[secret removed]`.")
    memories: list[MemoryOut] = Field(default=[], description="What `infer` has stored or found stored.")
    proposal_ids: list[UUID] = Field(default=[], description="For what the user asked to have forgotten.")
    drafting: bool = Field(default=False, description="A chat model's drafts are still to come.")


class RecalledMemoryOut(MemoryOut):
    score: Score
    may_be_replaced_by: list[UUID] = Field(description="Newer memories, which come before it. Nobody has decided yet.")


class RecalledTurnOut(TurnOut):
    score: Score


class ContextOut(Out):
    text: str
    items: list[RecalledMemoryOut | RecalledTurnOut]
    tokens: int = Field(description="A cautious estimate, which no tokenizer is asked for.")
    left_out: list[UUID] = Field(description="What was relevant, and did not fit.")


class ProposalOut(Out):
    id: UUID
    kind: ProposalKind
    status: ProposalStatus
    memory_ids: list[UUID]
    versions: list[int] = Field(description="The version of each memory that the proposal was made for.")
    conversation_ids: list[UUID]
    user_id: NullIfUnset
    rule: str = Field(
        description="What raised it. For a conflict or a merge: `judge`, `chat` (a chat endpoint), `wording` (rules "
        "that stand in for the judge), `returned` (a superseded claim was written again), `replaces` or `proposed`."
    )
    reason: str
    outcome: str
    details: dict[str, Any]
    confidence: Score
    actions: list[str]
    results: dict[str, str] = Field(description="What each action will change.")
    assignee: NullIfUnset
    snoozed_until: datetime | None = Field(description="In the year 9000 if it is snoozed until it changes.")
    created_at: datetime
    closed_at: datetime | None

    @classmethod
    def of(cls, proposal: Proposal) -> Self:
        handler = handler_for(proposal)
        items = proposal.items.all()
        return cls.model_validate(
            {
                **vars(proposal),
                "memory_ids": [item.memory_id for item in items],
                "versions": [item.version.number for item in items],
                "conversation_ids": [conversation.id for conversation in proposal.conversations],
                "reason": handler.reason(proposal),
                "outcome": handler.outcome(proposal),
                "actions": list(handler.actions(proposal)),
                "results": handler.results(proposal),
                "snoozed_until": proposal.snoozed_until if proposal.is_snoozed else None,
            }
        )


class CommentOut(Out):
    id: UUID
    proposal_id: UUID = Field(description="The proposal that was asked for, or a stale one that it replaced.")
    text: NullIfUnset = Field(description="Null once it has been erased.")
    author: str = Field(validation_alias=AliasChoices("actor_name", "author"))
    created_at: datetime
