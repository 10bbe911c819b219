"""The lines of our own export. A file can be edited, so they are checked like anything else that is sent."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, Field, model_validator

from memoryhub import limits
from memoryhub.schemas.base import Draft, parse
from memoryhub.schemas.memories import Address, LessonDetails, QuestionDetails
from memoryhub.schemas.secrets import Transcript, WithoutSecrets
from memoryhub.schemas.values import (
    Label,
    MemoryText,
    Metadata,
    Moment,
    Note,
    PastMoment,
    Reference,
    Storable,
    Tags,
    UtcOffset,
)
from memoryhub.vocabulary import ActorKind, Event, Kind, SignalKind, Source, Status, Tier
from memoryhub.vocabulary import gettext as _

MOST_PLACES = 2**31 - 1


def _not_archive(tier: Tier) -> Tier:
    if tier == Tier.ARCHIVE:
        raise ValueError(_("Must be identity or fact"))
    return tier


class Stamped(Draft):
    created_at: PastMoment
    actor_kind: ActorKind
    actor_name: Label

    def stamp(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Stamped.model_fields}


class Step(Stamped):
    change_id: UUID | None = Field(default=None, description="Shared by what was done, and is undone, together.")
    undone_at: PastMoment | None = None

    @model_validator(mode="after")
    def _only_changes_are_undone(self) -> Self:
        if self.undone_at and not self.change_id:
            raise ValueError(_("undone_at needs a change_id"))
        return self


class ContentLine(Draft):
    text: Annotated[str, Field(max_length=limits.MEMORY_TEXT), Storable]
    """Empty in a version whose words went with the trash."""
    kind: Kind
    tier: Annotated[Tier, AfterValidator(_not_archive)]
    status: Status
    user_id: Label = ""
    agent_id: Label = ""
    run_id: Label = ""
    author_kind: ActorKind | None = None
    author_name: Label = ""
    source: Source
    source_ref: Reference = ""
    conversation_id: UUID | None = None
    basis: Note = ""
    applies_when: Note = ""
    observed_at: PastMoment
    utc_offset: UtcOffset = 0
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    expires_at: Moment | None = None
    pinned: bool = False
    tags: Tags = Field(default_factory=list)
    metadata: Metadata = Field(default_factory=dict)
    lesson: LessonDetails | None = None
    question: QuestionDetails | None = None
    arc: Label = ""
    position: int | None = Field(default=None, ge=0, le=MOST_PLACES)
    successor_id: UUID | None = None
    address: Address = ""

    @model_validator(mode="after")
    def _details_suit_the_kind(self) -> Self:
        for kind, details in ((Kind.LESSON, self.lesson), (Kind.QUESTION, self.question)):
            if details and self.kind != kind:
                raise ValueError(_("%(kind)s: Only a memory of the kind %(kind)s takes this") % {"kind": kind})
        return self


class VersionLine(ContentLine, Step):
    version: int = Field(le=2_000_000_000)
    """The column must have room for those that follow."""
    event: Event
    note: Note = ""


class SignalLine(Step):
    kind: SignalKind
    claim: str = Field(default="", pattern="^([0-9a-f]{32})?$")
    source: Source
    source_ref: Reference = ""
    conversation_id: UUID | None = None
    note: Note = ""
    at: PastMoment
    via_id: UUID | None = None
    held: bool = False

    @model_validator(mode="after")
    def _only_people_confirm(self) -> Self:
        if self.actor_kind == ActorKind.AGENT and self.kind in (SignalKind.CONFIRMED, SignalKind.RELEASED):
            raise ValueError(_("Only a person can give the signal %(signal)s") % {"signal": self.kind})
        return self


class MemoryLine(ContentLine, Stamped, WithoutSecrets):
    KEYS_ONLY = True

    type: Literal["memory"]
    id: UUID
    text: MemoryText
    version: int
    updated_at: PastMoment
    versions: list[VersionLine] = Field(min_length=1, fail_fast=True)
    signals: list[SignalLine] = Field(default_factory=list, fail_fast=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_authors(cls, data: Any) -> Any:
        """Exports of 0.1.0 name none. Words are then theirs who first wrote them."""
        versions = data.get("versions") if isinstance(data, dict) else None
        if not (versions and isinstance(versions, list) and all(isinstance(one, dict) for one in versions)):
            return data
        first: dict[str, dict[str, Any]] = {}
        named = []
        for version in versions:
            author = {"author_kind": version.get("actor_kind"), "author_name": version.get("actor_name")}
            author = first.setdefault(str(version.get("text")), author)
            named.append(version if version.get("author_kind") else version | author)
        last = {} if data.get("author_kind") else {name: named[-1].get(name) for name in author}
        return data | last | {"versions": named}

    @model_validator(mode="after")
    def _agrees_with_its_history(self) -> Self:
        # A restore leaves gaps.
        if self.versions[0].version != 1 or any(a.version >= b.version for a, b in pairwise(self.versions)):
            raise ValueError(_("versions: Must be numbered from 1, in order"))
        if any(version.user_id != self.user_id for version in self.versions):
            raise ValueError(_("user_id: Must be the same in every version"))
        for name in (*ContentLine.model_fields, "version"):
            if getattr(self, name) != getattr(self.versions[-1], name):
                raise ValueError(_("%(field)s: Must be the same as in the last version") % {"field": name})
        return self


class TurnLine(Draft):
    speaker: Label = ""
    text: Annotated[str, Field(max_length=limits.TURN_TEXT), Storable]
    """Empty if the turn was erased."""
    at: Moment
    utc_offset: UtcOffset = 0
    ref: Reference = ""


class ConversationLine(Stamped, Transcript):
    KEYS_ONLY = True

    type: Literal["conversation"]
    id: UUID
    user_id: Label = ""
    agent_id: Label = ""
    run_id: Label = ""
    ref: Reference = ""
    title: Reference = ""
    started_at: Moment
    deleted_at: PastMoment | None = None
    turns: list[TurnLine] = Field(max_length=limits.CONVERSATION_TURNS)

    @model_validator(mode="after")
    def _has_turns(self) -> Self:
        if not (self.turns or self.deleted_at):
            raise ValueError(_("turns: Must not be empty, unless the conversation was deleted"))
        return self


def parse_line(line: dict[str, Any]) -> MemoryLine | ConversationLine:
    return parse(ConversationLine, line) if line.get("type") == "conversation" else parse(MemoryLine, line)
