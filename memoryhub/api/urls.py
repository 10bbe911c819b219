"""The API and its routers."""

from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path, re_path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema
from ninja.renderers import JSONRenderer
from pydantic_core import to_json

from memoryhub import __version__
from memoryhub.api import (
    audit,
    batches,
    conversations,
    erasures,
    identity,
    memories,
    proposals,
    recall,
    sync,
    withdrawals,
    workspace,
)
from memoryhub.api.auth import BearerToken
from memoryhub.api.idempotency import PARAMETER, idempotent, takes_key
from memoryhub.api.parsing import OnceOnlyParser, refuses_unknown_parameters, skipped_when_parsing_ahead
from memoryhub.api.problems import MEDIA_TYPE, Problem, answer_error
from memoryhub.core import access
from memoryhub.core.access import Actor

# A memory that a pinned token may read can name others that it may not, such as the one that superseded it.
LINKS = ("successor_id", "conversation_id")
LESSON_LINKS = ("traces", "derived_from")


class Renderer(JSONRenderer):
    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        if reader := getattr(request, "auth", None):
            cut_hidden_links(data, reader)
        # Django's encoder drops microseconds, and a time that is sent back would then read as an edit.
        return to_json(data)


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)

    def get_openapi_schema(self, **kwargs: Any) -> OpenAPISchema:
        """Adds the problem document, with which any route may answer, and the header that any write takes."""
        schema = super().get_openapi_schema(**kwargs)
        schema["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        problem = {
            "description": "Refused",
            "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
        }
        for operations in schema["paths"].values():
            for method, operation in operations.items():
                operation["responses"]["default"] = problem
                if takes_key(method, operation["operationId"]):
                    operation["parameters"].append(PARAMETER)
        return schema


api = Api(
    title="memoryhub",
    version=__version__,
    urls_namespace="api",
    auth=BearerToken(),
    renderer=Renderer(),
    parser=OnceOnlyParser(),
)
for error_class in (Exception, AuthenticationError, HttpError, ValidationError):
    api.add_exception_handler(error_class, answer_error)
api.add_decorator(idempotent, mode="view")
api.add_decorator(refuses_unknown_parameters, mode="operation")
api.add_decorator(skipped_when_parsing_ahead, mode="operation")

api.add_router("memories", memories.router)
api.add_router("conversations", conversations.router)
api.add_router("proposals", proposals.router)
api.add_router("batches", batches.router)
api.add_router("withdrawals", withdrawals.router)
api.add_router("identity", identity.router)
api.add_router("sync", sync.router)
api.add_router("audit", audit.router)
api.add_router("", erasures.router)
api.add_router("", recall.router)
api.add_router("", workspace.router)


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    detail = _("No such route or id. The routes are listed at /api/v1/docs.")
    return Problem.of(HTTPStatus.NOT_FOUND, detail).response()


def cut_hidden_links(answer: Any, reader: Actor) -> None:
    """Takes any answer as it is about to be sent, and changes the memories and versions in it."""
    if not (reader.pins and isinstance(answer, dict)):
        return
    contents = [one for one in (answer, *answer.get("items", ()), *answer.get("lines", ())) if "successor_id" in one]
    lessons = [content["lesson"] for content in contents if content["lesson"]]
    named = [content[link] for content in contents for link in LINKS if content[link]]
    named += [one for lesson in lessons for link in LESSON_LINKS for one in lesson[link]]
    hidden = access.hidden_among(reader, named)
    for content in contents:
        content |= {link: None for link in LINKS if content[link] in hidden}
    for lesson in lessons:
        lesson |= {link: [one for one in lesson[link] if one not in hidden] for link in LESSON_LINKS}


urlpatterns = [path("", api.urls), re_path("", no_such_route)]
