"""Lets a request be parsed and checked ahead of its turn. ninja does that, and the work, in one call."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any, cast

from django.http import HttpRequest, HttpResponse
from ninja.parser import Parser


class _Request(HttpRequest):
    is_only_parsed: bool
    parsed_body: Any


class OnceOnlyParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        """pydantic takes a model that it has already made as it is."""
        parsed = getattr(request, "parsed_body", None)
        return super().parse_body(request) if parsed is None else parsed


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
        request.parsed_body = arguments.get("body")
        return HttpResponse(status=HTTPStatus.CONTINUE)

    return handle
