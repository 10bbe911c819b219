"""Carries one JSON-RPC message at a time to a hub's /mcp. It loads neither Django nor the SDK."""

import json
from base64 import b64encode
from http import HTTPStatus
from typing import Any

import httpx2

from memoryhub.errors import Invalid, Refusal, TooLarge, Unauthenticated, Unavailable

Message = dict[str, Any]

PARSE_ERROR, INVALID_REQUEST, SERVER_ERROR = -32700, -32600, -32000
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
# A write may wait 30 seconds for its turn.
TIMEOUT = httpx2.Timeout(60, connect=5)
# The hub closes a connection that has been idle for 5 seconds, and a request must not meet that moment.
LIMITS = httpx2.Limits(keepalive_expiry=2)


class Relay:
    """The hub keeps no session, so it can be restarted between any two messages."""

    def __init__(self, url: str, token: str) -> None:
        self._url = _endpoint(url)
        self._hub = f"{self._url.scheme}://{self._url.netloc.decode()}"
        self._agreed_version: object = None
        self._http = httpx2.Client(
            headers={
                "Authorization": f"Bearer {token}",
                "Content-Type": "application/json",
                "Accept": "application/json, text/event-stream",
            },
            timeout=TIMEOUT,
            limits=LIMITS,
            # A proxy that is set for the internet cannot reach this machine, and must not see the token.
            trust_env=self._url.host not in LOOPBACK,
        )

    def close(self) -> None:
        self._http.close()

    def check(self) -> None:
        """Refuses unless the hub is there and takes the token."""
        self._send({"jsonrpc": "2.0", "id": 0, "method": "ping"})

    def answer(self, line: bytes) -> Message | None:
        """Every request is answered, whatever becomes of it. Nothing else is."""
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return _error(None, PARSE_ERROR, "The line is not valid JSON.")
        if not isinstance(message, dict):
            return _error(None, INVALID_REQUEST, "Each line must be one JSON-RPC message.")
        if "id" not in message or "method" not in message:
            # Without a session, a notification has nothing to act on, and the hub asks no questions.
            return None
        try:
            answer = self._send(message)
        except Refusal as refusal:
            return _error(message["id"], SERVER_ERROR, str(refusal))
        if message["method"] == "initialize":
            self._agreed_version = _part(answer, "result").get("protocolVersion")
        return answer | {"id": message["id"]}

    def _send(self, request: Message) -> Message:
        try:
            response = self._http.post(self._url, content=json.dumps(request), headers=self._headers_for(request))
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            advice = "Start it with `memoryhub serve`, or give its address in MEMORYHUB_URL or --url."
            raise Unavailable(f"Cannot reach the hub at {self._hub} ({error}). {advice}") from None
        except httpx2.HTTPError:
            raise Unavailable(f"The hub at {self._hub} did not answer. A write may still have been made.") from None
        return self._read(response)

    def _read(self, response: httpx2.Response) -> Message:
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            raise Unauthenticated(f"The hub at {self._hub} refused the token: it is unknown or has been revoked.")
        if response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise TooLarge("The request is larger than the hub takes.")
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if not isinstance(answer, dict) or "jsonrpc" not in answer:
            status = response.status_code
            raise Unavailable(f"{self._hub} answered with HTTP {status}, and not as a hub would. Check the address.")
        if answer.get("id") is None and (cause := _part(answer, "error").get("message")):
            raise Unavailable(cause)
        return answer

    def _headers_for(self, request: Message) -> dict[str, str]:
        """Since 2026-07-28, a request names its own version, and HTTP repeats what a proxy might route by."""
        params = _part(request, "params")
        values = {
            "MCP-Protocol-Version": _part(params, "_meta").get(VERSION_KEY, self._agreed_version),
            "Mcp-Method": request["method"],
            "Mcp-Name": params.get("name", params.get("uri")),
        }
        return {name: _as_header(value) for name, value in values.items() if isinstance(value, str)}


def _endpoint(address: str) -> httpx2.URL:
    try:
        url = httpx2.URL(address.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or not 0 < (url.port or 80) < 2**16:
        raise Invalid("The hub's address must look like http://HOST:PORT or https://HOST.")
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/mcp") + "/mcp")


def _as_header(value: str) -> str:
    if value.isascii() and value.isprintable() and value == value.strip():
        return value
    return f"=?base64?{b64encode(value.encode(errors='replace')).decode()}?="


def _part(message: Message, name: str) -> Message:
    part = message.get(name)
    return part if isinstance(part, dict) else {}


def _error(request_id: object, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
