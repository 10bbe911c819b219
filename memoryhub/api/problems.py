"""Errors as RFC 9457 problem documents."""

from collections.abc import Callable, Mapping
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.utils.translation import gettext as _
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic import BaseModel

from memoryhub.core.failures import invalid_json, known_refusal, refusal_for
from memoryhub.core.logs import route_of
from memoryhub.errors import Invalid, Refusal, Unauthenticated
from memoryhub.schemas import describe_errors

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
            problem = Problem.of(
                HTTPStatus.METHOD_NOT_ALLOWED, _("This route takes %(methods)s.") % {"methods": allowed}
            )
            return problem.response({"Allow": allowed})
        return response

    return middleware


def answer_error(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    refusal = refusal_for(_from_ninja(error) or error, place=route_of(request))
    return Problem.of(refusal.status, refusal).response(refusal.headers)


def _from_ninja(error: object) -> Refusal | None:
    match error:
        case AuthenticationError():
            return Unauthenticated(_("Send a token in the header “Authorization: Bearer TOKEN”."))
        case ValidationError():
            # ninja puts the part of the request, and then the argument's name, before the field.
            errors = [
                {**one, "loc": one["loc"][2:] if one["loc"][0] == "body" else one["loc"][-1:]} for one in error.errors
            ]
            return Invalid(describe_errors(errors))
        case HttpError(__cause__=cause):
            return known_refusal(cause) or invalid_json(cause)
    return None
