"""Django runs in a bounded pool of threads, each of which keeps its database connection between requests."""

import os
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from a2wsgi.asgi_typing import Receive, ReceiveEvent, Scope, Send
from django.core.wsgi import get_wsgi_application

from memoryhub import limits

THREADS = 12
HEARD_OUT = 4 * limits.BODY_BYTES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
django_application = WSGIMiddleware(cast(Any, get_wsgi_application()), workers=THREADS)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "http" and _must_be_gathered(dict(scope["headers"])):
        body, length = await _gather(receive)
        headers = [(name, value) for name, value in scope["headers"] if name != b"content-length"]
        scope["headers"] = [*headers, (b"content-length", b"%d" % length)]

        async def replay() -> ReceiveEvent:
            return {"type": "http.request", "body": body, "more_body": False}

        receive = replay
    await django_application(scope, receive, send)


def _must_be_gathered(headers: dict[bytes, bytes]) -> bool:
    """Django reads no body without a length. And a client that is still sending would get a reset, not our 413."""
    return b"transfer-encoding" in headers or limits.BODY_BYTES < int(headers.get(b"content-length", 0)) <= HEARD_OUT


async def _gather(receive: Receive) -> tuple[bytes, int]:
    """The body and its length. Past the limit only the length counts, since Django refuses by that."""
    body, length = bytearray(), 0
    while length <= HEARD_OUT:
        event = await receive()
        if event["type"] != "http.request":
            return b"", 0
        length += len(event.get("body", b""))
        if length <= limits.BODY_BYTES:
            body += event.get("body", b"")
        if not event.get("more_body"):
            break
    return bytes(body), length
