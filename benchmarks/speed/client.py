"""A lean client, on one connection that it keeps alive."""

import json
import time
from collections.abc import Sequence
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from benchmarks.speed.plan import TOP, USER

# The server closes a connection that has been quiet for a little longer than this.
QUIET_SECONDS = 2


def is_screened(answer: object) -> bool:
    return "Secrets are not stored" in str(answer)


class Client:
    def __init__(self, url: str, token: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=300)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._last_answered = 0.0

    def attempt(self, method: str, path: str, body: object = None) -> tuple[int, Any]:
        """The status, with the parsed answer if it is a success and the raw one if not."""
        if time.monotonic() - self._last_answered > QUIET_SECONDS:
            self.close()
        data = None if body is None else json.dumps(body).encode()
        self._connection.request(method, f"/api/v1{path}", data, self._headers)
        response = self._connection.getresponse()
        answer, self._last_answered = response.read(), time.monotonic()
        return response.status, json.loads(answer) if response.status < 300 else answer

    def post(self, path: str, body: object) -> Any:
        status, answer = self.attempt("POST", path, body)
        if status >= 300:
            raise SystemExit(f"POST {path} answered {status}: {answer}")
        return answer

    def recall(self, question: str) -> list[dict]:
        return self.post("/recall", {"query": question, "user_id": USER, "limit": TOP})["items"]

    def write(self, texts: Sequence[str]) -> list[str]:
        """Returns those that went live: screening stops a few."""
        written = self.post("/memories/batch", {"items": [{"text": text, "user_id": USER} for text in texts]})["items"]
        if faults := [item for item in written if "text" not in item and not is_screened(item)]:
            raise SystemExit(f"A batch was not stored whole: {faults[0]}")
        return [item["text"] for item in written if item.get("status") == "active"]

    def close(self) -> None:
        """The next request connects anew."""
        self._connection.close()
