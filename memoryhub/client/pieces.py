"""What the adapters share: text cut into memories that join up again exactly, and the calls that keep them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from memoryhub import limits
from memoryhub.client.arguments import Scope
from memoryhub.client.blocking import Client
from memoryhub.client.calls import parse
from memoryhub.client.results import Memory, Page, RecalledMemory, Result

# A memory needs words. This stands in for them in a piece that has none.
BLANK = "(blank)"
# Short enough to fit the metadata, even if every character is white space that JSON must escape.
LONGEST_PIECE = 4_000

MARGIN = re.compile(r"\s*(?:[-*+] +(?=\S))?")
PLACE = re.compile(r"-?\d{1,1000}(?:/[1-9]\d{0,1000})?")


@dataclass(frozen=True)
class Piece:
    """Words, which a reviewer may change, and the layout around them."""

    text: str
    before: str = ""
    after: str = ""
    blank: bool = False
    runs_on: bool = False
    """The next piece continues its line."""

    @classmethod
    def of(cls, raw: str, *, runs_on: bool = False) -> Self:
        rest = MARGIN.sub("", raw, count=1)
        text = rest.rstrip()
        if not has_words(raw):
            return cls(BLANK, after=raw, blank=True, runs_on=runs_on)
        if not has_words(text):
            return cls(raw, runs_on=runs_on)
        return cls(text, raw.removesuffix(rest), rest.removeprefix(text), runs_on=runs_on)

    @classmethod
    def stored_in(cls, memory: Memory) -> Self:
        before, after = (_text_or_nothing(memory.metadata.get(side)) for side in ("before", "after"))
        blank = memory.text == BLANK and bool(memory.metadata.get("blank"))
        return cls(memory.text, before, after, blank, bool(memory.metadata.get("runs_on")))

    @property
    def raw(self) -> str:
        return self.before + ("" if self.blank else self.text) + self.after

    def draft(self, place: Fraction | int) -> dict[str, Any]:
        layout = {name: value for name, value in vars(self).items() if value and name != "text"}
        return {"text": self.text, "metadata": {"place": str(place), **layout}}


def has_words(text: str) -> bool:
    return not all(character.isspace() or unicodedata.category(character) in ("Cc", "Cf") for character in text)


def cut(text: str) -> Iterator[Piece]:
    """One piece if the text fits, and otherwise several, cut after a line or a word where there is one."""
    while len(text) > LONGEST_PIECE:
        breaks = (text.rfind(mark, LONGEST_PIECE // 2, LONGEST_PIECE) + 1 for mark in "\n 。")
        end = next(filter(None, breaks), LONGEST_PIECE)
        yield Piece.of(text[:end], runs_on=text[end - 1] != "\n")
        text = text[end:]
    yield Piece.of(text)


def place_of(memory: Memory) -> Fraction:
    """Places are fractions, so that a piece can go between two others without changing them."""
    place = str(memory.metadata.get("place"))
    return Fraction(place) if PLACE.fullmatch(place) else Fraction(0)


def by_address(memories: Iterable[Memory]) -> dict[str, list[Memory]]:
    groups: dict[str, list[Memory]] = {}
    for memory in memories:
        groups.setdefault(memory.address or "", []).append(memory)
    return {address: sorted(group, key=place_of) for address, group in groups.items()}


def _text_or_nothing(value: object) -> str:
    return value if isinstance(value, str) else ""


class Rewritten(Result):
    held: int = 0
    declined: int = 0


@dataclass(frozen=True)
class Shelf:
    """The files or keys of one user and agent."""

    client: Client
    user_id: str | None
    agent_id: str | None

    def read(self, address: str) -> list[Memory]:
        """In order, as the writer left them, even if that is still held."""
        return by_address(self._list(address=address, include_held=True)).get(address, [])

    def read_under(self, prefix: str, *, include_held: bool) -> dict[str, list[Memory]]:
        return by_address(self._list(address_prefix=prefix, include_held=include_held))

    def recall_under(self, prefix: str, query: str, limit: int) -> list[RecalledMemory]:
        found = self.client.recall(query, address_prefix=prefix, limit=limit, **self._scope)
        return [one for one in found if isinstance(one, RecalledMemory)]

    def write(
        self,
        address: str,
        drafts: Sequence[Mapping[str, Any]],
        *,
        read: Sequence[Memory] | None = None,
        moved_from: str | None = None,
    ) -> Rewritten:
        """Raises `Conflict` if the pieces are no longer those that were read."""
        versions = None if read is None else {memory.id: memory.version for memory in read}
        body = {"address": address, "pieces": drafts, "read": versions, "moved_from": moved_from, **self._scope}
        return parse(Rewritten, self.client.request("PUT", "/memories/pieces", body))

    @property
    def _scope(self) -> Scope:
        return {"user_id": self.user_id, "agent_id": self.agent_id}

    def _list(self, **wanted: object) -> Iterator[Memory]:
        query = {**wanted, **self._scope, "limit": limits.PAGE_ITEMS}
        while True:
            page = parse(Page[Memory], self.client.request("GET", "/memories/pieces", query=query))
            yield from page.items
            if not page.next:
                return
            query["cursor"] = page.next
