"""What the writing tools take: the part of each draft that a model needs, flat, and described for a model."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from memoryhub.drafts import LessonDetails, QuestionDetails
from memoryhub.drafts.base import Draft
from memoryhub.drafts.values import Label, MemoryText, Moment, Note, PastMoment, Reference, Tags, Visible
from memoryhub.vocabulary import Source

SOURCES = (
    "How you know: `stated` if the user said it, `tool` or `document` if you read it there, `inferred` if it is your "
    "own conclusion. Only a person can make it `confirmed`."
)


class NewMemory(Draft):
    text: MemoryText = Field(description="Short, and clear without the conversation around it.")
    user_id: Label = Field(default="", description="Whose it is. Without one, every user's recalls can return it.")
    agent_id: Label = Field(default="", description="A label, to keep it from recalls for other agents.")
    run_id: Label = Field(default="", description="A label, to keep it from recalls for other runs.")
    source_ref: Reference = Field(default="", description="Where it comes from, such as a URL, file or ticket.")
    conversation_id: UUID | None = Field(default=None, description="The archived conversation that it comes from.")


class Claim(NewMemory):
    source: Source | None = Field(default=None, description=f"{SOURCES} An agent's default is `inferred`.")
    kind: Literal["fact", "preference"] = "fact"
    tier: Literal["fact", "identity"] = Field(
        default="fact", description="`identity` is for who you are, and is loaded on every turn."
    )
    applies_when: Note = Field(default="", description="The condition, if it does not always hold.")
    observed_at: PastMoment | None = Field(default=None, description="When it was learnt, if not now.")
    expires_at: Moment | None = Field(default=None, description="When it stops being true, if you know.")
    tags: Tags = Field(default_factory=list)


class Lesson(LessonDetails, NewMemory):
    applies_when: Annotated[Note, Visible] = Field(description="Where it holds: no wider than your evidence.")
    basis: Annotated[Note, Visible] = Field(description="The evidence that it rests on.")


class Question(QuestionDetails, NewMemory):
    pass


class OneMemory(Draft):
    id: UUID = Field(description="The memory's id, as `recall` gave it.")


class Correction(OneMemory):
    """Null leaves a field as it is, since some models send it for every argument that they do not use."""

    version: int = Field(description="The version that you read, so that you overwrite no newer edit.")
    text: MemoryText = Field(description="The whole new wording.")
    source: Source | None = Field(default=None, description=SOURCES)
    source_ref: Reference | None = Field(default=None, description="Where the new wording comes from.")
    applies_when: Note | None = Field(default=None, description="A new condition. An empty one removes it.")
    expires_at: Moment | None = None
    note: Note = Field(default="", description="Why, for the people who read its history.")


class Evidence(OneMemory):
    kind: Literal["corroborated", "contradicted", "matters", "reflected", "helped", "misled"]
    source_ref: Reference = Field(default="", description="The source or case. Each one counts once.")
    note: Note = ""
