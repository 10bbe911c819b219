"""Django runs in a bounded pool of threads, each of which keeps its database connection between requests."""

import gc
import os
import re
import time
from http import HTTPStatus
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from a2wsgi.asgi_typing import HTTPScope, Receive, ReceiveEvent, Scope, Send, SendEvent
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from memoryhub import limits

THREADS = 12
HEARD_OUT = 4 * limits.BODY_BYTES
UPLOAD_PAGE = re.compile(r"/w/[^/]+/import/")
# A folder comes as many parts, each with a boundary and a file name.
MULTIPART_OVERHEAD = 1024 * limits.ARCHIVE_ENTRIES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
django_application = WSGIMiddleware(cast(Any, get_wsgi_application()), workers=THREADS)

# These need the models, which Django has only now loaded.
from memoryhub.api import health, latencies  # noqa: E402
from memoryhub.mcp import door  # noqa: E402

# What is loaded by now stays for good, so no request need wait while the collector walks it.
gc.freeze()


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] != "http":
        await django_application(scope, receive, send)
    elif settings.METRICS_TOKEN and scope["path"] not in health.PROBES:
        await _answer_timed(scope, receive, send)
    else:
        await _answer(scope, receive, send)


async def _answer_timed(scope: HTTPScope, receive: Receive, send: Send) -> None:
    """Out here, the time includes the wait for a thread."""
    started, status = time.perf_counter(), None

    async def note_status(event: SendEvent) -> None:
        nonlocal status
        if event["type"] == "http.response.start":
            status = event["status"]
        await send(event)

    try:
        await _answer(scope, receive, note_status)
    except Exception:
        status = HTTPStatus.INTERNAL_SERVER_ERROR
        raise
    finally:
        # There is none if the client left before it had sent its request.
        if status:
            seconds = time.perf_counter() - started
            name, route = ("mcp", "/mcp") if scope["path"] in door.PATHS else latencies.place_of(scope["path"])
            latencies.observe(seconds, door=name, route=route, method=scope["method"], status=status)


async def _answer(scope: HTTPScope, receive: Receive, send: Send) -> None:
    if scope["path"] in door.PATHS:
        await door.answer(scope, receive, send, threads=django_application.executor)
    elif scope["method"] == "POST" and UPLOAD_PAGE.fullmatch(scope["path"]):
        await _stream_upload(scope, receive, send)
    elif _must_be_gathered(dict(scope["headers"])):
        await _pass_gathered(scope, receive, send)
    else:
        await django_application(scope, receive, send)


async def _stream_upload(scope: HTTPScope, receive: Receive, send: Send) -> None:
    """Django writes the files to disk as they arrive, once it knows the sender, and sets no limit on them."""
    headers = dict(scope["headers"])
    if b"transfer-encoding" in headers:
        await _refuse(HTTPStatus.LENGTH_REQUIRED, "An upload must state its Content-Length.", send)
    elif int(headers.get(b"content-length", 0)) > limits.UPLOAD_BYTES + MULTIPART_OVERHEAD:
        reason = f"The upload is larger than {limits.UPLOAD_BYTES // 2**20} MB. Use `memoryhub import` on the server."
        await _refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason, send)
    else:
        await django_application(scope, receive, send)


async def _refuse(status: HTTPStatus, reason: str, send: Send) -> None:
    body = reason.encode()
    headers = [(b"content-type", b"text/plain; charset=utf-8"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


async def _pass_gathered(scope: HTTPScope, receive: Receive, send: Send) -> None:
    if (gathered := await _gather(receive)) is None:
        return
    body, length = gathered
    headers = [(name, value) for name, value in scope["headers"] if name != b"content-length"]
    scope["headers"] = [*headers, (b"content-length", b"%d" % length)]

    async def replay() -> ReceiveEvent:
        return {"type": "http.request", "body": body, "more_body": False}

    await django_application(scope, replay, send)


def _must_be_gathered(headers: dict[bytes, bytes]) -> bool:
    """Django reads no body without a length. And a client that is still sending would get a reset, not our 413."""
    return b"transfer-encoding" in headers or limits.BODY_BYTES < int(headers.get(b"content-length", 0)) <= HEARD_OUT


async def _gather(receive: Receive) -> tuple[bytes, int] | None:
    """The body and its length, unless the client left. Past the limit only the length, by which each door refuses."""
    body, length = bytearray(), 0
    while length <= HEARD_OUT:
        event = await receive()
        if event["type"] != "http.request":
            return None
        length += len(event.get("body", b""))
        if length <= limits.BODY_BYTES:
            body += event.get("body", b"")
        else:
            body.clear()
        if not event.get("more_body"):
            break
    return bytes(body), length
