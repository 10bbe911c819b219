"""What lessons and questions carry beyond their text."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from memoryhub import limits
from memoryhub.drafts.base import Draft
from memoryhub.drafts.values import Note, Reference, Visible
from memoryhub.vocabulary import Stage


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
