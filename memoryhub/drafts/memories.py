from typing import Annotated, Any
from uuid import UUID

from pydantic import AfterValidator, Field, model_validator

from memoryhub import limits
from memoryhub.drafts.base import Draft
from memoryhub.drafts.details import LessonDetails, QuestionDetails
from memoryhub.drafts.values import (
    Label,
    MemoryText,
    Metadata,
    Moment,
    Note,
    PastMoment,
    QueryText,
    Reference,
    Storable,
    Tags,
)
from memoryhub.vocabulary import Kind, SignalKind, Source, Status, Tier

# Ignored rather than refused, so that a memory as it was read can be sent back.
SET_BY_THE_SERVER = frozenset({
    "id", "status", "version", "trust", "importance", "stance", "protected", "conflicts_with", "successor_id",
    "source_deleted", "author", "created_at", "updated_at", "score", "validated", "position",
})  # fmt: skip


def _not_archive(tier: Tier) -> Tier:
    if tier == Tier.ARCHIVE:
        raise ValueError("Must be identity or fact; the archive takes conversations")
    return tier


def _short_enough(address: str) -> str:
    # In bytes, as PostgreSQL limits an index's rows.
    if len(address.encode()) > limits.ADDRESS_BYTES:
        raise ValueError(f"Must be at most {limits.ADDRESS_BYTES} bytes")
    return address


Address = Annotated[str, Storable, AfterValidator(_short_enough)]


class MemoryFields(Draft):
    kind: Kind = Kind.FACT
    tier: Annotated[Tier, AfterValidator(_not_archive)] = Tier.FACT
    user_id: Label = Field(default="", description="A privacy wall: only this user's recalls return the memory.")
    agent_id: Label = ""
    run_id: Label = ""
    source: Source | None = Field(default=None, description="By default `inferred` for agents, `stated` for people.")
    source_ref: Reference = ""
    conversation_id: UUID | None = None
    basis: Note = ""
    applies_when: Note = ""
    observed_at: PastMoment | None = Field(default=None, description="By default now. Scores age from it.")
    expires_at: Moment | None = None
    tags: Tags = Field(default_factory=list)
    metadata: Metadata = Field(default_factory=dict)
    lesson: LessonDetails | None = Field(default=None, description="For the kind `lesson`.")
    question: QuestionDetails | None = Field(default=None, description="For the kind `question`.")
    arc: Label = Field(default="", description="People only. Memories with one name stand or fall together.")
    address: Address = Field(default="", description="The file or key of which it is a piece.")

    def stored(self, name: str) -> Any:
        """A field's value as the database holds it."""
        value = getattr(self, name)
        if name in ("lesson", "question"):
            return value.model_dump(mode="json") if value else {}
        return value

    @model_validator(mode="before")
    @classmethod
    def _drop_what_the_server_sets(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {name: data[name] for name in data if name in cls.model_fields or name not in SET_BY_THE_SERVER}


class MemoryDraft(MemoryFields):
    text: MemoryText


class MemoryChanges(MemoryFields):
    """Only the fields that are given change."""

    version: int = Field(description="The version that was read.")
    text: MemoryText | None = None
    status: Status | None = Field(default=None, description="People may set `disabled` or `active`.")
    note: Note = Field(default="", description="Why; kept with the new version.")

    def given(self) -> dict[str, Any]:
        values = {name: self.stored(name) for name in self.model_fields_set - {"version", "note"}}
        cannot_be_cleared = ("text", "status", "source", "observed_at")
        return {name: value for name, value in values.items() if value is not None or name not in cannot_be_cleared}


class MemoryFilter(Draft):
    """Labels match exactly."""

    status: Status = Status.ACTIVE
    tier: Tier | None = None
    kind: Kind | None = None
    user_id: Label | None = None
    agent_id: Label | None = None
    run_id: Label | None = None
    arc: Label | None = None
    address: Address | None = None
    address_prefix: Address | None = None
    conversation_id: UUID | None = None
    q: QueryText = Field(default="", description="Words that must all occur.")


class SignalDraft(Draft):
    kind: SignalKind
    source_ref: Reference = ""
    note: Note = ""
