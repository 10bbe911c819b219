"""Django runs in a bounded pool of threads, each of which keeps its database connection between requests."""

import os
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from a2wsgi.asgi_typing import Receive, ReceiveEvent, Scope, Send
from django.core.wsgi import get_wsgi_application

from memoryhub import limits

THREADS = 12

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
django_application = WSGIMiddleware(cast(Any, get_wsgi_application()), workers=THREADS)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "http" and any(name == b"transfer-encoding" for name, _value in scope["headers"]):
        # Django reads no body without a length, so a chunked one is gathered first.
        body = await _read_up_to_limit(receive)
        headers = [(name, value) for name, value in scope["headers"] if name != b"content-length"]
        scope["headers"] = [*headers, (b"content-length", b"%d" % len(body))]

        async def replay() -> ReceiveEvent:
            return {"type": "http.request", "body": body, "more_body": False}

        receive = replay
    await django_application(scope, receive, send)


async def _read_up_to_limit(receive: Receive) -> bytes:
    """Stops just past the limit, which is enough for Django to refuse the body."""
    body = bytearray()
    while len(body) <= limits.BODY_BYTES:
        event = await receive()
        if event["type"] != "http.request":
            return b""
        body += event.get("body", b"")
        if not event.get("more_body"):
            break
    return bytes(body)
