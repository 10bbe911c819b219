"""Decisions, and what reviewers do with the inbox."""

from datetime import UTC, datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, field_validator

from memoryhub import limits
from memoryhub.schemas.base import Draft
from memoryhub.schemas.values import Label, MemoryText, Moment, Note, Visible
from memoryhub.vocabulary import gettext as _

BulkAction = Literal["approve", "reject"]


class Choice(Draft):
    """A reviewer's answer to a proposal."""

    action: Label = Field(description="One of the proposal's `actions`.")
    keep: UUID | None = Field(default=None, description="The memory that wins a conflict or survives a merge.")
    text: MemoryText | None = Field(default=None, description="New wording for what is kept, or a question's answer.")
    was_wrong: bool = Field(default=False, description="For `keep`: the others were never true. Otherwise it changed.")
    contexts: dict[UUID, Note] = Field(
        default_factory=dict, fail_fast=True, description="For `keep_both`: each one's `applies_when`."
    )
    applies_when: Note | None = Field(default=None, description="For `narrow`, or a lesson that is admitted.")
    basis: Note | None = Field(default=None, description="For a lesson that is admitted.")
    spare: list[UUID] = Field(
        default_factory=list, fail_fast=True, description="What on a grouped card to leave as it is."
    )
    expires_at: Moment | None = Field(default=None, description="For `renew`: the new expiry; by default none.")
    seen: int | None = Field(
        default=None,
        ge=0,
        description="How many memories and conversations you read. A card can grow.",
    )
    note: Note = ""


class ProposalDraft(Draft):
    """What an agent or a person has noticed, for a reviewer to decide."""

    kind: Literal["conflict", "merge"]
    memory_ids: list[UUID] = Field(min_length=2, max_length=limits.PROPOSED_MEMORIES)
    reason: Annotated[Note, Visible]

    @field_validator("memory_ids")
    @classmethod
    def _differ(cls, ids: list[UUID]) -> list[UUID]:
        if len(set(ids)) < len(ids):
            raise ValueError(_("Must not name a memory twice"))
        return ids


class BatchDraft(Draft):
    """One answer to many proposals."""

    action: BulkAction
    proposal_ids: list[UUID] = Field(min_length=1, max_length=limits.BULK_PROPOSALS)


class Assignment(Draft):
    assignee: Label = Field(default="", description="A reviewer's or an admin's name. Null for nobody.")


class Snooze(Draft):
    until: Moment | None = Field(default=None, description="By default, until one of its memories changes.")

    @field_validator("until")
    @classmethod
    def _lies_ahead(cls, until: datetime | None) -> datetime | None:
        if until and until <= datetime.now(UTC):
            raise ValueError(_("Must be in the future"))
        return until


class CommentDraft(Draft):
    text: Annotated[Note, Visible]
