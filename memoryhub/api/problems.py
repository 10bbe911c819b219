"""Errors as RFC 9457 problem documents."""

import logging
from collections.abc import Callable, Mapping
from http import HTTPStatus

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic import BaseModel

from memoryhub import limits
from memoryhub.drafts import describe_errors
from memoryhub.errors import Invalid, Refusal, TooLarge, Unauthenticated, Unavailable
from memoryhub.logs import route_of

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"

View = Callable[[HttpRequest], HttpResponse]


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str

    @classmethod
    def of(cls, status: HTTPStatus, detail: object) -> "Problem":
        return cls(title=status.phrase, status=status, detail=str(detail))

    def response(self, headers: Mapping[str, str] | None = None) -> HttpResponse:
        return JsonResponse(self.model_dump(), status=self.status, content_type=MEDIA_TYPE, headers=headers)


def wrong_method_middleware(get_response: View) -> View:
    """ninja answers a wrong method in plain text, before any of its error handlers."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if isinstance(response, HttpResponseNotAllowed) and request.path.startswith("/api/"):
            allowed = response["Allow"]
            response = Problem.of(HTTPStatus.METHOD_NOT_ALLOWED, f"This route takes {allowed}.").response()
            response["Allow"] = allowed
        return response

    return middleware


def answer_error(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    if refusal := _as_refusal(error):
        return Problem.of(refusal.status, refusal).response(refusal.headers)
    logger.exception("Unexpected error in %s", route_of(request))
    return Problem.of(HTTPStatus.INTERNAL_SERVER_ERROR, "Something went wrong. The server's log has more.").response()


def _as_refusal(error: object) -> Refusal | None:
    match error:
        case Refusal():
            return error
        case AuthenticationError():
            return Unauthenticated("Send a token in the header “Authorization: Bearer TOKEN”.")
        case ValidationError():
            # ninja puts the part of the request, and then the argument's name, before the field.
            errors = [
                {**one, "loc": one["loc"][2:] if one["loc"][0] == "body" else one["loc"][-1:]} for one in error.errors
            ]
            return Invalid(describe_errors(errors))
        case HttpError(__cause__=cause):
            return _as_refusal(cause) or Invalid(f"The body is not valid JSON: {_fault_in_json(cause)}.")
        case RequestDataTooBig():
            return TooLarge(f"The body is larger than {limits.BODY_BYTES} bytes.")
        case TooManyFieldsSent():
            return Invalid("The query has too many parameters.")
        case OperationalError():
            logger.error("The database is unavailable: %s", error)
            return Unavailable("The database is busy or cannot be reached. Try again shortly.")
    return None


def _fault_in_json(error: BaseException | None) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return "it is not UTF-8" if isinstance(error, UnicodeError) else str(error)
