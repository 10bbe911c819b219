"""Requests and answers as plain values, so that one description of a route serves both clients."""

import json
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from httpx2 import Response
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from memoryhub import limits
from memoryhub.client.errors import HubError
from memoryhub.client.results import Page

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    body: object = None
    query: Mapping[str, object] = field(default_factory=dict)
    idempotency_key: str | None = None


# Yields each call that it needs made, is sent the successful response, and returns the result.
Exchange = Generator[Call, Response, T]


@dataclass(frozen=True)
class Listing(Generic[T]):
    page: type[Page[T]]
    path: str
    query: Mapping[str, object] = field(default_factory=dict)

    def read_page(self) -> Exchange[tuple[list[T], "Listing[T] | None"]]:
        """The first page's items, and the listing of what follows them."""
        page = parse(self.page, (yield Call("GET", self.path, query={**self.query, "limit": limits.PAGE_ITEMS})))
        return page.items, replace(self, query={**self.query, "cursor": page.next}) if page.next else None


def path_to(*steps: object) -> str:
    """Each stays one step, whatever it holds. Dots are escaped too, since `.` and `..` would be resolved."""
    return "".join(f"/{quote(str(step), safe='').replace('.', '%2E')}" for step in steps)


def plain(value: object) -> Any:
    """Turns times, ids and any mapping into what JSON has."""
    if isinstance(value, Mapping):
        return {name if isinstance(name, str) else plain(name): plain(one) for name, one in value.items()}
    if isinstance(value, list | tuple):
        return [plain(one) for one in value]
    return value if isinstance(value, str) else to_jsonable_python(value)


def encode(body: object) -> bytes:
    # A lone surrogate leaves as a JSON escape, so that the hub can name the field that holds it.
    return json.dumps(plain(body), ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def parse(model: type[Model], response: Response) -> Model:
    try:
        return model.model_validate_json(response.content)
    except ValidationError:
        # Pydantic's own message would quote the answer, which may be a memory's text.
        raise HubError(f"The answer from {response.url.host} is not a memoryhub's. Check the address.") from None
