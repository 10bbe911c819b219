from django.http import HttpRequest
from ninja.security import HttpBearer

from memoryhub.access import Actor, actor_for_token


class Request(HttpRequest):
    auth: Actor


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Actor:
        return actor_for_token(token.strip())
