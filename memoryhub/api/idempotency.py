"""The header `Idempotency-Key`, which makes it safe to send a write again."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.api.auth import BearerToken
from memoryhub.api.parsing import parse_ahead
from memoryhub.api.problems import answer_error
from memoryhub.core.idempotency import Answer, once
from memoryhub.errors import Invalid

HEADER = "Idempotency-Key"
KEY_PATTERN = rf"^[ -~]{{1,{limits.IDEMPOTENCY_KEY}}}$"
PARAMETER = {
    "name": HEADER,
    "in": "header",
    "required": False,
    "description": "A value of your own for this request, such as a UUID. For 24 hours, sending it again with the same "
    "token and key changes nothing and gets the first answer, with the header `Idempotent-Replayed: true`.",
    "schema": {"type": "string", "pattern": KEY_PATTERN},
}
# These are safe to repeat and mostly read, so they must neither wait for the writers nor answer from a receipt.
WITHOUT_KEY = frozenset(
    {"recall_memories", "read_context", "preview_rewind", "preview_user_erasure", "preview_withdrawal", "sync_folder"}
)

View = Callable[..., HttpResponse]


def takes_key(method: str, operation_id: str) -> bool:
    return method.upper() in ("POST", "PUT", "PATCH", "DELETE") and operation_id not in WITHOUT_KEY


def idempotent(view: View) -> View:
    """Wraps a whole operation, and so runs before ninja's authentication and outside its error handlers."""

    @wraps(view)
    def keyed_view(request: HttpRequest, **arguments: Any) -> HttpResponse:
        key = request.META.get("HTTP_IDEMPOTENCY_KEY")
        route = request.resolver_match
        if key is None or not takes_key(request.method or "", (route and route.url_name) or ""):
            return view(request, **arguments)
        try:
            return _respond_once(request, key, lambda: view(request, **arguments))
        except Exception as error:
            return answer_error(request, error)

    return keyed_view


def _respond_once(request: HttpRequest, key: str, respond: Callable[[], HttpResponse]) -> HttpResponse:
    if (actor := BearerToken()(request)) is None:
        return respond()
    if not re.fullmatch(KEY_PATTERN, key):
        message = _("%(header)s: Send 1 to %(most)s printable ASCII characters, such as a UUID.")
        raise Invalid(message % {"header": HEADER, "most": limits.IDEMPOTENCY_KEY})
    # The key is looked up under the workspace's lock, where every other writer would wait for the parsing.
    if refusal := parse_ahead(request, respond):
        return refusal
    response = HttpResponse(content_type="application/json; charset=utf-8")

    def carry_out() -> Answer:
        nonlocal response
        response = respond()
        return Answer(response.status_code, response.content)

    target = f"{request.method} {request.get_full_path()}"
    if earlier := once(carry_out, actor=actor, key=key, target=target, body=request.body):
        response.status_code, response.content = earlier.status, earlier.body
        response["Idempotent-Replayed"] = "true"
    return response
