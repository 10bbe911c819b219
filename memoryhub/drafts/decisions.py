from uuid import UUID

from pydantic import Field

from memoryhub.drafts.base import Draft
from memoryhub.drafts.values import Label, MemoryText, Moment, Note


class Choice(Draft):
    """A reviewer's answer to a proposal."""

    action: Label = Field(description="One of the proposal's `actions`.")
    keep: UUID | None = Field(default=None, description="The memory that wins a conflict or survives a merge.")
    text: MemoryText | None = Field(default=None, description="New wording for the memory that is admitted or kept.")
    contexts: dict[UUID, Note] = Field(default_factory=dict, description="For `keep_both`: each one's `applies_when`.")
    spare: list[UUID] = Field(default_factory=list, description="Memories on a grouped card to leave as they are.")
    expires_at: Moment | None = Field(default=None, description="For `renew`: the new expiry; by default none.")
    note: Note = ""
