"""Withdrawals, rollbacks, erasures and searches of the audit log."""

from typing import Annotated, Self
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints, model_validator

from memoryhub.schemas.base import Draft
from memoryhub.schemas.values import Label, Moment, Reference, Storable, Visible
from memoryhub.vocabulary import Event
from memoryhub.vocabulary import gettext as _

# Of an id's end, since ids that were made together begin alike.
SHORT_ID_LENGTH = 8
ShortId = Annotated[str, StringConstraints(pattern=f"^[0-9a-fA-F]{{{SHORT_ID_LENGTH}}}$", to_lower=True)]


class WithdrawalTarget(Draft):
    """One source, and a period that is open at either end by default."""

    agent: Label = Field(default="", description="The name under which its tokens write.")
    token_id: UUID | None = None
    source_ref: Reference = Field(default="", description="A document, whoever relayed it.")
    import_id: UUID | None = None
    since: Moment | None = None
    before: Moment | None = None
    keep_corroborated: bool = Field(default=False, description="Spares what another source also gave.")

    @model_validator(mode="after")
    def _names_one_source_and_a_period(self) -> Self:
        if sum(map(bool, (self.agent, self.token_id, self.source_ref.strip(), self.import_id))) != 1:
            raise ValueError(_("Give exactly one of agent, token_id, source_ref and import_id"))
        if self.since and self.before and self.since >= self.before:
            raise ValueError(_("The period must begin before it ends"))
        return self


class ConfirmedWithdrawal(WithdrawalTarget):
    digest: Annotated[str, Field(max_length=32, description="From the preview."), Storable]


class RewindTarget(Draft):
    to: Moment
    agent: Label = Field(default="", description="Only what this agent wrote or owns; by default everything.")


class UserErasure(Draft):
    user_id: Annotated[Label, Visible]


class AuditFilter(BaseModel):
    """Which entries of the audit log."""

    actor: Label | None = Field(default=None, description="The exact name of a member, an agent or a system actor.")
    event: Event | None = None
    since: Moment | None = Field(default=None, description="At or after this moment.")
    before: Moment | None = None
    id: UUID | ShortId | None = Field(
        default=None, description="Of a memory, token or anything else that it names: whole, or its last 8 characters."
    )
