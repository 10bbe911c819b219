"""A memory as it is written, changed and filtered."""

from typing import Annotated, Any
from uuid import UUID

from pydantic import AfterValidator, Field, model_validator

from memoryhub import limits
from memoryhub.schemas.base import Draft, Owned
from memoryhub.schemas.values import (
    Label,
    MemoryText,
    Metadata,
    Moment,
    Note,
    PastLocalMoment,
    QueryText,
    Reference,
    Storable,
    Tags,
    Visible,
    user_in,
)
from memoryhub.vocabulary import Kind, SignalKind, Source, Stage, Status, Tier
from memoryhub.vocabulary import gettext as _

# Ignored rather than refused, so that a memory as it was read can be sent back.
SET_BY_THE_SERVER = frozenset({
    "id", "status", "version", "trust", "importance", "stance", "protected", "conflicts_with", "successor_id",
    "source_deleted", "author", "written_by", "created_at", "updated_at", "score", "validated", "position",
    "pinned", "may_be_replaced_by", "related",
})  # fmt: skip


class SignalDraft(Draft):
    kind: SignalKind
    source_ref: Reference = ""
    note: Note = ""


class LessonDetails(Draft):
    stage: Stage = Stage.REFLECTION
    went_wrong: Note = ""
    cases: list[Annotated[Reference, Visible]] = Field(
        default_factory=list,
        max_length=limits.LINKS,
        description="The cases that it was drawn from, named as in `source_ref`.",
    )
    traces: list[UUID] = Field(
        default_factory=list, max_length=limits.LINKS, description="Conversations that hold the raw record."
    )
    derived_from: list[UUID] = Field(
        default_factory=list,
        max_length=limits.LINKS,
        description="Lessons that it generalises. Their cases and traces become its own.",
    )


class QuestionDetails(Draft):
    raw_value: Note = Field(default="", description="Exactly as it was found, such as 03/04/2026.")
    readings: list[Annotated[Note, Visible]] = Field(default_factory=list, max_length=limits.READINGS)
    settled_by: Note = Field(default="", description="What would settle it.")


def _not_archive(tier: Tier) -> Tier:
    if tier == Tier.ARCHIVE:
        raise ValueError(_("Must be identity or fact; the archive takes conversations"))
    return tier


def _short_enough(address: str) -> str:
    # In bytes, as PostgreSQL limits an index's rows.
    if len(address.encode()) > limits.ADDRESS_BYTES:
        raise ValueError(_("Must be at most %(most)s bytes") % {"most": limits.ADDRESS_BYTES})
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
    observed_at: PastLocalMoment | None = Field(default=None, description="By default now. Scores age from it.")
    valid_from: Moment | None = Field(default=None, description="When it became true. By default `observed_at`.")
    valid_until: Moment | None = Field(default=None, description="When it stopped being true, or will.")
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


class MemoryDraft(Owned, MemoryFields):
    text: MemoryText
    replaces: list[UUID] = Field(
        default_factory=list, max_length=limits.RELATED, description="The memories that it makes untrue."
    )

    @property
    def user_in_metadata(self) -> str:
        """Other systems keep the owner there. A piece's metadata is its file's own affair."""
        return "" if self.address else user_in(self.metadata)


class MemoryChanges(MemoryFields):
    """Only the fields that are given change."""

    version: int = Field(description="The version that was read.")
    text: MemoryText | None = None
    status: Status | None = Field(default=None, description="People may set `disabled` or `active`.")
    pinned: bool | None = Field(default=None, description="People only. It is then sent in every context.")
    note: Note = Field(default="", description="Why; kept with the new version.")

    def given(self) -> dict[str, Any]:
        values = {name: self.stored(name) for name in self.model_fields_set - {"version", "note"}}
        cannot_be_cleared = ("text", "status", "source", "observed_at", "pinned")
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
    pinned: bool | None = None
    q: QueryText = Field(default="", description="Words that must all occur.")
