"""What the tools answer. A model pays for every token, so whatever is unset is left out."""

from datetime import date
from enum import StrEnum, auto
from typing import Any, Self
from uuid import UUID

from pydantic import BaseModel, Field

from memoryhub.models import Memory, Turn
from memoryhub.vocabulary import Kind, Source, Stance, Status, Tier


class Outcome(StrEnum):
    STORED = auto()
    HELD = auto()
    REPEAT = auto()
    CORRECTED = auto()
    UNCHANGED = auto()
    FORGOTTEN = auto()
    NOTED = auto()


class Answer(BaseModel):
    def compact(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


class MemoryAnswer(Answer):
    id: UUID
    version: int
    text: str
    kind: Kind
    tier: Tier
    status: Status
    source: Source
    stance: Stance
    observed_on: date
    user_id: str | None = None
    source_ref: str | None = None
    applies_when: str | None = None
    basis: str | None = None
    expires_on: date | None = None
    question: dict[str, Any] | None = None
    conflicts_with: list[UUID] | None = None

    @classmethod
    def of(cls, memory: Memory) -> Self:
        derived = {
            "status": memory.current_status,
            "observed_on": memory.observed_at.date(),
            "expires_on": memory.expires_at and memory.expires_at.date(),
        }
        stored = {name: getattr(memory, name) or None for name in cls.model_fields.keys() - derived.keys()}
        return cls.model_validate(stored | derived)


class TurnAnswer(Answer):
    conversation_id: UUID
    speaker: str
    text: str
    said_on: date
    ref: str | None = None

    @classmethod
    def of(cls, turn: Turn) -> Self:
        said = {"speaker": turn.speaker, "text": turn.text, "said_on": turn.at.date(), "ref": turn.ref or None}
        return cls.model_validate({"conversation_id": turn.conversation_id, **said})


class Written(Answer):
    outcome: Outcome
    message: str
    memory: MemoryAnswer

    @classmethod
    def of(cls, outcome: Outcome, message: str, memory: Memory) -> Self:
        return cls(outcome=outcome, message=message, memory=MemoryAnswer.of(memory))


class Found(Answer):
    items: list[MemoryAnswer | TurnAnswer] = Field(description="Best first.")


class Block(Answer):
    text: str
    ids: list[UUID] = Field(description="The memories in the text, in its order.")


class Archived(Answer):
    message: str
    conversation_id: UUID
