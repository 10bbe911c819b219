from uuid import UUID

from pydantic import Field

from memoryhub.drafts.base import Draft
from memoryhub.drafts.values import Label, MemoryText, Moment, Note


class Choice(Draft):
    """A reviewer's answer to a proposal."""

    action: Label = Field(description="One of the proposal's `actions`.")
    keep: UUID | None = Field(default=None, description="The memory that wins a conflict or survives a merge.")
    text: MemoryText | None = Field(default=None, description="New wording for what is kept, or a question's answer.")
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
        default=None, ge=0, description="How many `memory_ids` you read. A long conflict grows without a new id."
    )
    note: Note = ""
