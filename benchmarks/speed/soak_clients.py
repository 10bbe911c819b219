"""One of the soak's clients: an agent at mixed work, who now and then decides a proposal as a reviewer."""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException
from typing import Any

from benchmarks.speed.client import Client, is_screened
from benchmarks.speed.plan import TOP
from benchmarks.speed.texts import Fact

BATCH = 20
# The decisions that need no argument.
PLAIN_ACTIONS = ("approve", "reject", "keep_both")


@dataclass
class Ledger:
    """What happened to one client. The last three hold what the server acknowledged."""

    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    server_errors: list[str] = field(default_factory=list)
    other_failures: list[str] = field(default_factory=list)
    lost_races: int = 0
    screened: int = 0
    versions: set[tuple[str, int, str]] = field(default_factory=set)
    signals: set[tuple[str, str]] = field(default_factory=set)
    decisions: list[tuple[str, str]] = field(default_factory=list)


class SoakClient:
    def __init__(
        self, number: int, agent: Client, reviewer: Client, user: str, known: Sequence[Fact], new: Callable[[], Fact]
    ) -> None:
        self.ledger = Ledger()
        self._random = random.Random(number)
        self._agent, self._reviewer, self._user = agent, reviewer, user
        self._known, self._new = list(known), new
        self._memories: list[dict] = []

    def work_until(self, deadline: float) -> None:
        """With no pause between an answer and the next request."""
        shares = {
            self._recall: 35,
            self._write: 18,
            self._context: 10,
            self._list: 10,
            self._edit: 8,
            self._signal: 8,
            self._decide: 5,
            self._write_batch: 3,
            self._propose: 3,
        }
        while time.monotonic() < deadline:
            (step,) = self._random.choices(list(shares), list(shares.values())) if self._memories else [self._write]
            step()
        self._agent.close()
        self._reviewer.close()

    def _recall(self) -> None:
        self._send("recall", "POST", "/recall", self._query())

    def _context(self) -> None:
        self._send("context", "POST", "/context", self._query() | {"max_tokens": 500})

    def _list(self) -> None:
        self._send("list", "GET", f"/memories?user_id={self._user}&limit=50")

    def _write(self) -> None:
        if memory := self._send("write", "POST", "/memories", draft := self._draft()):
            self._note(memory, draft["text"])
            self._memories.append(memory)

    def _propose(self) -> None:
        """An agent's line of identity is held for review, so the reviewer never runs out of work."""
        if memory := self._send("write", "POST", "/memories", draft := self._draft() | {"tier": "identity"}):
            self._note(memory, draft["text"])

    def _write_batch(self) -> None:
        drafts = [self._draft() for _ in range(BATCH)]
        if answer := self._send("batch", "POST", "/memories/batch", {"items": drafts}):
            for draft, memory in zip(drafts, answer["items"], strict=True):
                if is_screened(memory):
                    self.ledger.screened += 1
                elif "error" in memory:
                    self.ledger.other_failures.append(f"batch: {memory['error']}")
                else:
                    self._note(memory, draft["text"])

    def _edit(self) -> None:
        memory, text = self._random.choice(self._memories), self._draft()["text"]
        change = {"text": text, "version": memory["version"]}
        edited = self._send("edit", "PATCH", f"/memories/{memory['id']}", change, may_lose_race=True)
        # An edit that is held for review leaves the version as it was.
        if edited and edited["version"] > memory["version"]:
            self._note(edited, text)
            memory.update(edited)

    def _signal(self) -> None:
        memory_id, source = self._random.choice(self._memories)["id"], f"ticket-{len(self.ledger.signals)}"
        signal = {"kind": self._random.choice(["corroborated", "helped", "matters"]), "source_ref": source}
        if self._send("signal", "POST", f"/memories/{memory_id}/signals", signal):
            self.ledger.signals.add((memory_id, source))

    def _decide(self) -> None:
        page = self._send("inbox", "GET", "/proposals?limit=20", client=self._reviewer)
        if page and page["items"]:
            card = self._random.choice(page["items"])
            choice = {"action": self._random.choice([one for one in PLAIN_ACTIONS if one in card["actions"]])}
            path = f"/proposals/{card['id']}/decision"
            if decided := self._send("decision", "POST", path, choice, client=self._reviewer, may_lose_race=True):
                self.ledger.decisions.append((decided["id"], decided["status"]))

    def _query(self) -> dict:
        return {"query": self._random.choice(self._known).question, "user_id": self._user, "limit": TOP}

    def _draft(self) -> dict:
        self._known.append(fact := self._new())
        return {"text": fact.text, "user_id": self._user}

    def _note(self, memory: dict, text: str) -> None:
        self.ledger.versions.add((memory["id"], memory["version"], text))

    def _send(
        self, kind: str, *request: Any, client: Client | None = None, may_lose_race: bool = False
    ) -> dict[str, Any] | None:
        client, started = client or self._agent, time.perf_counter()
        try:
            status, answer = client.attempt(*request)
        except (OSError, HTTPException) as error:
            self.ledger.other_failures.append(f"{kind}: {error!r}")
            client.close()
            return None
        self.ledger.seconds[kind].append(time.perf_counter() - started)
        if status < HTTPStatus.MULTIPLE_CHOICES:
            return answer
        if status == HTTPStatus.CONFLICT and may_lose_race:
            self.ledger.lost_races += 1
        elif is_screened(answer):
            self.ledger.screened += 1
        elif status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            self.ledger.server_errors.append(f"{kind}: {status} {answer[:300]}")
        else:
            self.ledger.other_failures.append(f"{kind}: {status} {answer[:300]}")
        return None
