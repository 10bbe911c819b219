"""What the two clients share: their settings, and how a call becomes a request."""

import inspect
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar
from uuid import uuid4

import httpx2

from memoryhub import __version__, limits
from memoryhub.client.calls import Call, encode, plain
from memoryhub.client.retrying import Outcome, pause_after

TIMEOUT = 30.0
RETRIES = 3
# A proxy that is set for the internet cannot reach this machine, and must not see the token.
WITHOUT_PROXY = dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]"))

Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)
Method = TypeVar("Method", bound=Callable[..., Any])


class BaseClient(Generic[Http]):
    _http: Http

    def __init__(self, url: str | None, token: str | None, retries: int) -> None:
        if retries < 0:
            raise ValueError("retries must be 0 or more.")
        self.url = _checked_url(os.environ.get("MEMORYHUB_URL", "") if url is None else url)
        token = _checked_token(os.environ.get("MEMORYHUB_TOKEN", "") if token is None else token)
        self._headers = httpx2.Headers({"Authorization": f"Bearer {token}", "User-Agent": f"memoryhub/{__version__}"})
        self._retries = retries

    def __init_subclass__(cls) -> None:
        """A method goes by the name under which it is called, which for `list` cannot be its route's."""
        super().__init_subclass__()
        for name, method in vars(cls).items():
            if inspect.isfunction(method) and "__signature__" in vars(method):
                method.__name__, method.__qualname__ = name, f"{cls.__name__}.{name}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.url!r})"

    def _request_for(self, call: Call) -> httpx2.Request:
        """Every try sends this one request, and so the same `Idempotency-Key`."""
        headers = self._headers.copy()
        if call.method != "GET":
            headers["Idempotency-Key"] = (
                str(uuid4()) if call.idempotency_key is None else _checked_key(call.idempotency_key)
            )
        if call.body is not None:
            headers["Content-Type"] = "application/json"
        # Joined as text, so that no path can lead the token to another host.
        url = httpx2.URL(f"{self.url}/api/v1/{call.path.lstrip('/')}")
        query = {name: plain(value) for name, value in call.query.items() if value is not None}
        return self._http.build_request(
            call.method,
            url.copy_merge_params(query),
            headers=headers,
            content=None if call.body is None else encode(call.body),
        )

    def _pause_after(self, outcome: Outcome, retried: int) -> float | None:
        return pause_after(outcome, retried=retried) if retried < self._retries else None


def described_as(route: Callable[..., Any], method: Method) -> Method:
    """Gives a method its route's arguments and text, for `help` and for frameworks that make tools of it."""
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    signature = inspect.Signature([own, *inspect.signature(route).parameters.values()])
    method.__doc__ = route.__doc__
    method.__annotations__ = {name: kind for name, kind in route.__annotations__.items() if name != "return"}
    vars(method)["__signature__"] = signature
    return method


def _checked_url(text: str) -> str:
    """The text is never quoted, since it may be the token in the wrong place."""
    with suppress(httpx2.InvalidURL):
        url = httpx2.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and not (url.userinfo or url.query or url.fragment):
            return str(url).rstrip("/?#").removesuffix("/api/v1")
    raise ValueError("Pass the hub's address as url, or set MEMORYHUB_URL. It looks like https://hub.example.com.")


def _checked_key(text: str) -> str:
    if not re.fullmatch(rf"[ -~]{{1,{limits.IDEMPOTENCY_KEY}}}", key := text.strip()):
        raise ValueError(f"idempotency_key must be 1 to {limits.IDEMPOTENCY_KEY} printable ASCII characters.")
    return key


def _checked_token(text: str) -> str:
    """Checked here, since the HTTP library would quote a header that it cannot send."""
    if not re.fullmatch(r"[!-~]+", token := text.strip()):
        raise ValueError("Pass a token, or set MEMORYHUB_TOKEN. It is one word, from `memoryhub token create`.")
    return token
