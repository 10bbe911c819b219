"""Lets a request be parsed and checked ahead of its turn. ninja does that, and the work, in one call."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Annotated, Any, cast, get_args, get_origin, get_type_hints
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from ninja.parser import Parser
from pydantic import BaseModel

from memoryhub.api.auth import Request
from memoryhub.core.failures import refuse_if_too_many_values
from memoryhub.errors import Invalid
from memoryhub.memories.related import search_related
from memoryhub.memories.screening import read_ahead
from memoryhub.schemas import MemoryDraft, describe_errors
from memoryhub.schemas.base import Draft
from memoryhub.schemas.secrets import Screened


class _Request(Request):
    is_only_parsed: bool
    parsed_body: Any
    related_ids: list[UUID]


class OnceOnlyParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        """pydantic takes a model that it has already made as it is."""
        if (parsed := getattr(request, "parsed_body", None)) is not None:
            return parsed
        refuse_if_too_many_values(request.body)
        return super().parse_body(request)


def parse_ahead(request: HttpRequest, operation: Callable[[], HttpResponse]) -> HttpResponse | None:
    """Runs an operation up to its handler, and gives its refusal if it got no further."""
    request = cast(_Request, request)
    request.is_only_parsed = True
    response = operation()
    request.is_only_parsed = False
    return None if response.status_code == HTTPStatus.CONTINUE else response


def skipped_when_parsing_ahead(handler: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(handler)
    def handle(request: _Request, **arguments: Any) -> Any:
        if not getattr(request, "is_only_parsed", False):
            return handler(request, **arguments)
        request.parsed_body = body = arguments.get("body")
        drafts = getattr(body, "items", None) or getattr(body, "pieces", None) or [body]
        unscreened = (one for one in drafts if isinstance(one, Draft) and not isinstance(one, Screened))
        read_ahead(unscreened, actor=request.auth)
        if isinstance(body, MemoryDraft) and arguments.get("related"):
            request.related_ids = search_related(body, actor=request.auth)
        return HttpResponse(status=HTTPStatus.CONTINUE)

    return handle


def related_ids(request: Request, draft: MemoryDraft) -> list[UUID]:
    """A request that has an idempotency key has searched for them ahead of its turn."""
    found: list[UUID] | None = getattr(request, "related_ids", None)
    return search_related(draft, actor=request.auth) if found is None else found


def refuses_unknown_parameters(handler: Callable[..., Any]) -> Callable[..., Any]:
    """Ignoring `userid=ann` would list every user's memories."""
    known = {
        name for name, kind in get_type_hints(handler, include_extras=True).items() for name in _names_of(name, kind)
    }

    @wraps(handler)
    def handle(request: HttpRequest, **arguments: Any) -> Any:
        if unknown := [name for name in request.GET if name not in known]:
            raise Invalid(describe_errors([{"loc": [name], "type": "extra_forbidden"} for name in unknown]))
        return handler(request, **arguments)

    return handle


def _names_of(argument: str, kind: Any) -> list[str]:
    model = get_args(kind)[0] if get_origin(kind) is Annotated else None
    if isinstance(model, type) and issubclass(model, BaseModel):
        return [field.alias or name for name, field in model.model_fields.items()]
    return [] if argument in ("request", "body", "return") else [argument]
