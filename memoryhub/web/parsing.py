"""Reads what browsers send, which is not always what was typed."""

from typing import Annotated, TypeVar
from uuid import UUID

from django.http import QueryDict
from pydantic import BaseModel, Field

from memoryhub.drafts import parse

Model = TypeVar("Model", bound=BaseModel)

MOST_VERSIONS = 2**31 - 1
VersionNumber = Annotated[int, Field(ge=1, le=MOST_VERSIONS)]


class Paging(BaseModel):
    cursor: UUID | None = None


class Read(BaseModel):
    """Every form that changes a memory says which version its sender was looking at."""

    version: VersionNumber


def parse_filled(model: type[Model], data: QueryDict) -> Model:
    """Takes the model's own fields. One that was left blank counts as not given."""
    return parse(model, {name: data[name] for name in model.model_fields if data.get(name)})


def as_typed(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_untouched(sent: str, shown: str) -> bool:
    return as_typed(sent) == as_typed(shown)
