from typing import cast

from django.http import HttpRequest
from ninja.security import HttpBearer

from memoryhub.access import Actor, actor_for_token


class Request(HttpRequest):
    auth: Actor


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Actor:
        # A request with an idempotency key is asked twice.
        request = cast(Request, request)
        if not hasattr(request, "auth"):
            request.auth = actor_for_token(token.strip())
        return request.auth
