from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, model_validator

from memoryhub.drafts.base import Draft
from memoryhub.drafts.values import Label, Moment, Reference, Storable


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
            raise ValueError("Give exactly one of agent, token_id, source_ref and import_id")
        if self.since and self.before and self.since >= self.before:
            raise ValueError("The period must begin before it ends")
        return self


class ConfirmedWithdrawal(WithdrawalTarget):
    digest: Annotated[str, Field(max_length=32, description="From the preview."), Storable]
