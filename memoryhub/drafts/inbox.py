from datetime import UTC, datetime
from typing import Annotated

from pydantic import BaseModel, Field, field_validator

from memoryhub.drafts.base import Draft
from memoryhub.drafts.values import Label, Moment, Note, Visible
from memoryhub.vocabulary import ProposalKind


class InboxFilter(BaseModel):
    """Which of the waiting proposals."""

    kind: ProposalKind | None = None
    agent: Label | None = Field(default=None, description="Asked for it, wrote a memory on it, or is its `agent_id`.")
    user_id: Label | None = None
    days: int | None = Field(default=None, ge=1, le=36500, description="It has waited at least this long.")
    assignee: Label | None = None
    snoozed: bool = Field(default=False, description="Those that are snoozed, in place of the others.")


class Assignment(Draft):
    assignee: Label = Field(default="", description="A reviewer's or an admin's name. Null for nobody.")


class Snooze(Draft):
    until: Moment | None = Field(default=None, description="By default, until one of its memories changes.")

    @field_validator("until")
    @classmethod
    def _lies_ahead(cls, until: datetime | None) -> datetime | None:
        if until and until <= datetime.now(UTC):
            raise ValueError("Must be in the future")
        return until


class CommentDraft(Draft):
    text: Annotated[Note, Visible]
