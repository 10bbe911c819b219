"""Django runs in a bounded pool of threads, each of which keeps its database connection between requests."""

import asyncio
import gc
import os
import re
import time
from contextlib import ExitStack
from http import HTTPStatus
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from a2wsgi.asgi_typing import HTTPScope, Receive, Scope, Send, SendEvent
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, parse_cookie
from django.utils import translation
from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.core import engines
from memoryhub.core.heartbeats import Service, beating
from memoryhub.core.request_bodies import Abandoned, buffered, has_body, with_timeout
from memoryhub.core.stored_errors import translated

# More would only take turns at the interpreter, and draw out the slowest requests.
THREADS = 8
# An upload is read as it arrives, so slow ones have threads of their own.
UPLOAD_THREADS = 4
UPLOAD_PAGE = re.compile(r"/w/[^/]+/import/|/backups/restore/|/setup/[^/]+/restore/")
# A folder comes as many parts, each with a boundary and a file name.
MULTIPART_OVERHEAD = 1024 * limits.ARCHIVE_ENTRIES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
django_application = WSGIMiddleware(cast(Any, get_wsgi_application()), workers=THREADS)
upload_application = WSGIMiddleware(django_application.app, workers=UPLOAD_THREADS)

# These need the models, which Django has only now loaded.
from memoryhub.api import health, metrics  # noqa: E402
from memoryhub.mcp import endpoint  # noqa: E402
from memoryhub.memories.usage import flush_recalls  # noqa: E402
from memoryhub.search.index_cache import drop_outdated  # noqa: E402
from memoryhub.worker.runner import repeating  # noqa: E402

# What is loaded by now stays for good, so no request need wait while the collector walks it.
gc.freeze()


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "lifespan":
        await _live(receive, send)
    elif scope["type"] != "http":
        await django_application(scope, receive, send)
    elif settings.METRICS_TOKEN and scope["path"] not in health.PROBES:
        await _answer_timed(scope, receive, send)
    else:
        await _answer(scope, receive, send)


async def _live(receive: Receive, send: Send) -> None:
    await receive()
    background = await asyncio.to_thread(_start_background)
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await asyncio.to_thread(background.close)
    await send({"type": "lifespan.shutdown.complete"})


def _start_background() -> ExitStack:
    """What each process that answers requests also does."""
    background = ExitStack()
    background.enter_context(beating(Service.SERVE, metrics.own_samples))
    background.enter_context(repeating(engines.warm_up, seconds=1))
    background.enter_context(repeating(drop_outdated, seconds=5))
    background.callback(flush_recalls)
    background.enter_context(repeating(flush_recalls))
    return background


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
            name, route = ("mcp", "/mcp") if scope["path"] in endpoint.PATHS else metrics.place_of(scope["path"])
            metrics.observe(seconds, entry_point=name, route=route, method=scope["method"], status=status)


async def _answer(scope: HTTPScope, receive: Receive, send: Send) -> None:
    if scope["path"] in endpoint.PATHS:
        await endpoint.answer(scope, receive, send, threads=django_application.executor)
    elif scope["method"] == "POST" and UPLOAD_PAGE.fullmatch(scope["path"]):
        await _stream_upload(scope, receive, send)
    elif has_body(scope):
        await _pass_buffered(scope, receive, send)
    else:
        await django_application(scope, receive, send)


async def _stream_upload(scope: HTTPScope, receive: Receive, send: Send) -> None:
    """Django writes the files to disk as they arrive, once it knows the sender, and sets no limit on them."""
    headers = dict(scope["headers"])
    if b"transfer-encoding" in headers:
        await _refuse(HTTPStatus.LENGTH_REQUIRED, _("An upload must state its Content-Length."), scope, send)
    elif int(headers.get(b"content-length", 0)) > limits.UPLOAD_BYTES + MULTIPART_OVERHEAD:
        reason = _("The upload is larger than %(most)s MB. The command line takes larger files.")
        await _refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason % {"most": limits.UPLOAD_BYTES // 2**20}, scope, send)
    else:
        await upload_application(scope, with_timeout(receive), send)


async def _refuse(status: HTTPStatus, reason: str, scope: HTTPScope, send: Send) -> None:
    with translation.override(_language_of(scope)):
        body = translated(reason).encode()
    headers = [(b"content-type", b"text/plain; charset=utf-8"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def _language_of(scope: HTTPScope) -> str:
    """As Django's middleware would choose it, which a refused request never reaches."""
    headers, request = dict(scope["headers"]), HttpRequest()
    request.META["HTTP_ACCEPT_LANGUAGE"] = headers.get(b"accept-language", b"").decode("latin-1")
    request.COOKIES = parse_cookie(headers.get(b"cookie", b"").decode("latin-1"))
    return translation.get_language_from_request(request)


async def _pass_buffered(scope: HTTPScope, receive: Receive, send: Send) -> None:
    try:
        async with buffered(scope, receive) as replay:
            await django_application(scope, replay, send)
    except Abandoned as refusal:
        await _refuse(refusal.status, str(refusal), scope, send)
