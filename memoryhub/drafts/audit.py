from uuid import UUID

from pydantic import BaseModel, Field

from memoryhub.drafts.values import Label, Moment
from memoryhub.vocabulary import Event


class AuditFilter(BaseModel):
    """Which entries of the audit log."""

    actor: Label | None = Field(default=None, description="The exact name of a member, an agent or a system actor.")
    event: Event | None = None
    since: Moment | None = Field(default=None, description="At or after this moment.")
    before: Moment | None = None
    id: UUID | None = Field(default=None, description="Of a memory, proposal, token or anything else that it names.")
