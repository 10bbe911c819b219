"""What a container's probe or a load balancer asks."""

import logging
from collections.abc import Callable
from http import HTTPStatus

from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import resolve
from django.views.decorators.http import require_safe

from memoryhub.queries.schema import Schema, schema_state

logger = logging.getLogger(__name__)

PROBES = ("/healthz", "/readyz", "/metrics")
REASONS = {
    Schema.OLDER: "The database is not migrated.",
    Schema.NEWER: "The database was written by a newer memoryhub.",
}

Handler = Callable[[HttpRequest], HttpResponse]


def probes_middleware(get_response: Handler) -> Handler:
    """Probes come to whatever address the process has, so they skip the check of the host name, and all after it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info not in PROBES:
            return get_response(request)
        request.resolver_match = resolve(request.path_info)
        view: Handler = request.resolver_match.func
        return view(request)

    return middleware


@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


@require_safe
def readyz(request: HttpRequest) -> HttpResponse:
    """Redis has no say, since writes and recall go on without it."""
    try:
        reason = REASONS.get(schema_state())
    except Error as error:
        logger.error("The database is unavailable: %s", error)
        reason = "The database cannot be reached."
    if reason:
        return JsonResponse({"status": "unavailable", "reason": reason}, status=HTTPStatus.SERVICE_UNAVAILABLE)
    return JsonResponse({"status": "ok"})
