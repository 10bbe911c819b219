from pydantic import BaseModel, Field

from memoryhub.drafts.values import Label
from memoryhub.vocabulary import ProposalKind


class InboxFilter(BaseModel):
    """Which of the waiting proposals."""

    kind: ProposalKind | None = None
    agent: Label | None = Field(default=None, description="Wrote one of its memories, or is their `agent_id`.")
    user_id: Label | None = None
    days: int | None = Field(default=None, ge=1, le=36500, description="It has waited at least this long.")
    assignee: Label | None = None
    snoozed: bool = Field(default=False, description="Those that are snoozed, in place of the others.")
