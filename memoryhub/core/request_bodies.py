"""Reads a request's body before the request takes a thread, so that a client who goes quiet holds up nobody."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO

from a2wsgi.asgi_typing import HTTPScope, Receive, ReceiveEvent
from django.conf import settings
from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.errors import Refusal

# A client that is still sending would get a reset, not our 413.
MOST_READ = 4 * limits.BODY_BYTES
IN_MEMORY_BYTES = CHUNK_BYTES = 1024 * 1024
SILENCE_SECONDS = 30


class Abandoned(Refusal):
    status = HTTPStatus.REQUEST_TIMEOUT


def has_body(scope: HTTPScope) -> bool:
    """One that is far too long is refused unread."""
    headers = dict(scope["headers"])
    return b"transfer-encoding" in headers or 0 < int(headers.get(b"content-length", 0)) <= MOST_READ


@asynccontextmanager
async def buffered(
    scope: HTTPScope, receive: Receive, *, check: Callable[[bytes], None] | None = None
) -> AsyncIterator[Receive]:
    """Replays the body and states its length. Past the limit it gives only the length, for the 413."""
    with SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(settings.DATA_DIR)) as body:
        length = await _read_into(body, receive)
        headers = [(name, value) for name, value in scope["headers"] if name != b"content-length"]
        scope["headers"] = [*headers, (b"content-length", b"%d" % length)]
        end = 0 if length > limits.BODY_BYTES else length
        if check and end:
            body.seek(0)
            check(body.read())
        body.seek(0)
        is_sent = False

        async def replay() -> ReceiveEvent:
            nonlocal is_sent
            if is_sent:
                return await receive()
            chunk = body.read(min(CHUNK_BYTES, end - body.tell()))
            is_sent = body.tell() >= end
            return {"type": "http.request", "body": chunk, "more_body": not is_sent}

        yield replay


def with_timeout(receive: Receive) -> Receive:
    async def receive_in_time() -> ReceiveEvent:
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                return await receive()
        except TimeoutError:
            return {"type": "http.disconnect"}

    return receive_in_time


async def _read_into(body: IO[bytes], receive: Receive) -> int:
    length, receive = 0, with_timeout(receive)
    while length <= MOST_READ:
        event = await receive()
        if event["type"] != "http.request":
            raise Abandoned(_("The request did not arrive whole."))
        length += len(event.get("body", b""))
        if length <= limits.BODY_BYTES:
            body.write(event.get("body", b""))
        if not event.get("more_body"):
            break
    return length
