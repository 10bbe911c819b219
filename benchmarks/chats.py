"""Sends the corpus's chats to mem0's `add`, one exchange a call, and asks its searches.

A sentence counts as stored if a memory has it, even as the context of another. To do without the models, set
MEMORYHUB_MODEL_DIR to an empty folder.

It runs in process. The held-out chats, of 34 users, are by other writers than the training chats.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import reduce
from io import StringIO
from itertools import groupby
from typing import Any

import benchmarks.scratch  # noqa: F401

# isort: split
from django.core.management import call_command
from django.test import Client

from memoryhub.inference.sifter import Sort
from memoryhub.language.statements import asked_to_remember, joined, stated_part
from memoryhub.models import Proposal, Workspace
from memoryhub.search.embedding import embed_next
from training.chats.users import Chat, Line, read_users

_DATE_NOTE = re.compile(r" \([^()]*\d{4}\)|（\d{4}年[^（）]*）")


class Mem0:
    def __init__(self) -> None:
        call_command("migrate", verbosity=0)
        output = StringIO()
        call_command("token", "create", "--workspace", "chats", "--agent", "support", stdout=output)
        self._client = Client(headers={"Authorization": f"Token {output.getvalue().strip()}", "Host": "localhost"})

    def post(self, path: str, **body: Any) -> list[dict[str, Any]]:
        answer = self._client.post(f"/compat/mem0/v3/memories/{path}/", body, content_type="application/json")
        return answer.json()["results"]


def exchanges(chat: Chat) -> Iterator[list[list[Line]]]:
    """Each is a user's message and the reply, as their lines."""
    exchange: list[list[Line]] = []
    for is_reply, lines in groupby(chat.lines, key=lambda line: line.sort is None):
        exchange.append(list(lines))
        if is_reply:
            yield exchange
            exchange = []
    if exchange:
        yield exchange


def message_of(lines: Sequence[Line]) -> dict[str, str]:
    # Without its full stop, a sentence is set apart as people do it: by a new line.
    texts = (line.text if line.text[-1] in ".!?。！？" else f"{line.text}\n" for line in lines)
    return {"role": "assistant" if lines[0].sort is None else "user", "content": reduce(joined, texts).strip()}


def holds(text: str, line: Line) -> bool:
    plain = _DATE_NOTE.sub("", text)
    forms = (line.text, stated_part(line.text), asked_to_remember(line.text))
    return any(form and _DATE_NOTE.sub("", form) in plain for form in forms)


def add_chats(mem0: Mem0, user: str, chats: Sequence[Chat], counts: Counter[str]) -> None:
    for chat in chats:
        # The corpus's year may not be over yet.
        at = datetime(chat.day.year - 4, chat.day.month, chat.day.day, 12, tzinfo=UTC).isoformat()
        for exchange in exchanges(chat):
            began = time.perf_counter()
            results = mem0.post("add", messages=list(map(message_of, exchange)), user_id=user, timestamp=at)
            counts.update(calls=1, milliseconds=round(1000 * (time.perf_counter() - began)))
            lines = [line for message in exchange for line in message if line.sort is not None]
            worthy = [line for line in lines if line.sort not in (Sort.CHATTER, Sort.FORGET)]
            for line in lines:
                sort = "worth keeping" if line in worthy else line.sort.name.lower()
                counts.update({sort: 1, f"{sort} stored": any(holds(one["memory"], line) for one in results)})
            for one in results:
                counts.update({"memories": 1, "worthless": not any(holds(one["memory"], line) for line in worthy)})


def search_chats(mem0: Mem0, user: str, chats: Sequence[Chat], counts: Counter[str]) -> None:
    for line in (line for chat in chats for line in chat.lines):
        for query in line.searches:
            found = [holds(one["memory"], line) for one in mem0.post("search", query=query, filters={"user_id": user})]
            kind = "promises" if line.sort is None else "questions"
            counts.update({kind: 1, f"{kind} first": any(found[:1]), f"{kind} among three": any(found[:3])})


def report(name: str, counts: Counter[str]) -> None:
    print(f"{name}: {counts['milliseconds'] / counts['calls']:.0f} ms a call")
    shares = [(f"{whole} stored", whole) for whole in ("chatter", "worth keeping", "forget")]
    shares += [("worthless", "memories"), ("proposals to forget", "forget")]
    shares += [(f"{whole} {place}", whole) for whole in ("questions", "promises") for place in ("first", "among three")]
    for part, whole in shares:
        print(f"  {part}: {counts[part]} of {counts[whole]} ({counts[part] / (counts[whole] or 1):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("held-out", "calibration"), default="held-out")
    users, mem0 = read_users(parser.parse_args().part), Mem0()
    counts = {user.partition("/")[0]: Counter[str]() for user in users}
    for user, chats in users.items():
        its = counts[user.partition("/")[0]]
        add_chats(mem0, user, chats, its)
        while embed_next(Workspace.objects.get()):
            pass
        search_chats(mem0, user, chats, its)
        its["proposals to forget"] += Proposal.objects.filter(user_id=user, details__has_key=Proposal.ASKED_IN).count()
    for name, its in (*counts.items(), ("all", sum(counts.values(), Counter[str]()))):
        report(name, its)


if __name__ == "__main__":
    main()
