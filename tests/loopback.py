"""Small HTTP and SMTP servers on loopback ports, for the length of a `with` block."""

import asyncio
import email
import email.policy
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import NamedTuple

from aiosmtpd.smtp import SMTP


class Received(NamedTuple):
    method: str
    path: str
    headers: dict
    body: object
    raw: bytes


def free_port():
    """For a server whose address must be known before it starts."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(answer):
    """`answer(received)` gives a status, a body (bytes, or anything for JSON) and, if it likes, headers."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            received = Received(self.command, self.path, dict(self.headers), json.loads(raw or "null"), raw)
            server.received.append(received)
            status, body, *headers = answer(received)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **(headers[0] if headers else {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        do_GET = do_HEAD = do_POST = respond  # noqa: N815

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def serving_mail():
    """Gathers messages in `received`. While `reply` is set to a refusal, it gathers them in `refused`."""
    mailbox = SimpleNamespace(received=[], refused=[], reply="250 OK")

    class Handler:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            message = email.message_from_bytes(envelope.content.replace(b"\r\n", b"\n"), policy=email.policy.default)
            (mailbox.received if mailbox.reply.startswith("250") else mailbox.refused).append(message)
            return mailbox.reply

    loop = asyncio.new_event_loop()
    listening = loop.create_server(lambda: SMTP(Handler(), hostname="localhost", loop=loop), "127.0.0.1", 0)
    # Playwright runs a loop of its own in the test's thread.
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    server = asyncio.run_coroutine_threadsafe(listening, loop).result()
    mailbox.port = server.sockets[0].getsockname()[1]
    try:
        yield mailbox
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        loop.close()
