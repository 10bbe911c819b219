"""A LangGraph store. It needs the extra `memoryhub[langgraph]`."""

import asyncio
import operator
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import unquote

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from memoryhub import limits
from memoryhub.client.blocking import Client
from memoryhub.client.langgraph_expiry import expiring, refresh
from memoryhub.client.langgraph_values import drafts_for, value_of
from memoryhub.client.pieces import Shelf, has_words
from memoryhub.client.results import Memory, RecalledMemory
from memoryhub.vocabulary import LANGGRAPH_SCHEME

__all__ = ["ReviewWarning", "Store"]

ANY_LABEL = "*"

Stored = tuple[SearchItem, list[Memory]]
ORDERINGS: dict[str, Callable[[float, float], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}

Namespace = tuple[str, ...]


class ReviewWarning(UserWarning):
    """A put or a delete waits for a reviewer, or one has already decided against it."""


class Store(BaseStore):
    """Keeps each item as a memory.

    Its user is `user_id` or, with `user_at`, the label at that index of its namespace: 1 for `("memories", user)`.
    With `user_at`, a search or listing whose prefix names no user sees no user's items.

    - The memory's text is what `index` selects, as a JSON object if that is several fields. Otherwise it is `content`,
      `text`, `memory` or `data`; failing that, or above 10,000 characters, the whole JSON. JSON that a reviewer
      rewrites as prose reads as `{"content": ...}`.
    - `search` gives the oldest first. With a `query`, the best 200 matches come first, with a `score`. `index=False`
      keeps an item unscored here, but not out of recall.
    - Filters take `$eq`, `$ne`, `$gt`, `$gte`, `$lt` and `$lte`. What cannot be compared does not match.
    - `ttl` sets `expires_at`. Reading starts it again, unless `refresh_ttl=False`, in tenths of the `ttl`, so an item
      may last that much longer. That is an edit: it makes a version, needs a token that can write, and may be held.
    """

    supports_ttl = True

    def __init__(
        self, client: Client, *, user_id: str | None = None, user_at: int | None = None, agent_id: str | None = None
    ) -> None:
        if user_at is not None and (user_id or user_at < 0):
            raise ValueError("user_at is an index from 0, and takes the place of user_id.")
        self._client, self._user_id, self._user_at, self._agent_id = client, user_id, user_at, agent_id

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads come first, and the last put to a key wins."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        puts = {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}
        writes = [(op, _drafts(op)) for op in puts.values()]
        results = [self._read(op) for op in ops]
        for op, drafts in writes:
            self._put(op, drafts)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _shelf(self, namespace: Namespace) -> Shelf:
        named = () if self._user_at is None else namespace[self._user_at :]
        return Shelf(self._client, named[0] if named else self._user_id, self._agent_id)

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                return self._get(op)
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._namespaces(op)
            case PutOp():
                return None
        raise ValueError(f"Unknown operation: {type(op).__name__}")

    def _get(self, op: GetOp) -> Item | None:
        shelf = self._shelf(op.namespace)
        if not (memories := shelf.read(address_of(op.namespace, op.key))):
            return None
        if op.refresh_ttl:
            refresh(shelf, memories)
        return Item(**_fields(memories))

    def _put(self, op: PutOp, drafts: list[dict[str, Any]]) -> None:
        outcome = self._shelf(op.namespace).write(address_of(op.namespace, op.key), drafts)
        if outcome.held:
            warnings.warn("A write to the store is held for review.", ReviewWarning, stacklevel=4)
        if outcome.declined:
            warnings.warn("A write to the store was left out: a reviewer declined it.", ReviewWarning, stacklevel=4)

    def _search(self, op: SearchOp) -> list[SearchItem]:
        shelf, prefix = self._shelf(op.namespace_prefix), address_of(op.namespace_prefix)
        stored = shelf.read_under(prefix, include_held=False).values()
        items = [(SearchItem(**_fields(memories)), memories) for memories in stored]
        conditions = (op.filter or {}).items()
        items = [one for one in items if all(matches(one[0].value.get(name), wanted) for name, wanted in conditions)]
        end = op.offset + op.limit
        if op.query and has_words(op.query):
            indexed = [one for one in items if one[1][0].metadata.get("index", True)]
            _score(indexed, partial(shelf.recall_under, prefix, op.query), needed=min(end, len(indexed)))
        page = sorted(items, key=lambda one: -(one[0].score or 0))[op.offset : end]
        if op.refresh_ttl:
            for _item, memories in page:
                refresh(shelf, memories)
        return [item for item, _memories in page]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((tuple(one.path) for one in conditions if one.match_type == "prefix"), ())
        known = prefix[: prefix.index(ANY_LABEL)] if ANY_LABEL in prefix else prefix
        addresses = self._shelf(known).read_under(address_of(known), include_held=False)
        namespaces = {key_at(address)[0] for address in addresses}
        found = {one[: op.max_depth] for one in namespaces if all(_fits(one, condition) for condition in conditions)}
        return sorted(found)[op.offset : op.offset + op.limit]


def _drafts(op: PutOp) -> list[dict[str, Any]]:
    if op.value is None:
        return []
    drafts = drafts_for(op.value, op.index or ())
    flags = {"index": False} if op.index is False else {}
    return expiring([draft | {"metadata": draft["metadata"] | flags} for draft in drafts], op.ttl)


def _fields(memories: Sequence[Memory]) -> dict[str, Any]:
    namespace, key = key_at(memories[0].address or "")
    return {
        "namespace": namespace,
        "key": key,
        "value": value_of(memories),
        "created_at": min(memory.created_at for memory in memories),
        "updated_at": max(memory.updated_at for memory in memories),
    }


def _score(items: Sequence[Stored], recall: Callable[[int], list[RecalledMemory]], *, needed: int) -> None:
    """What is recalled counts as used, so this asks for more only if what was filtered out crowds the items out."""
    owners = {memory.id: item for item, memories in items for memory in memories}
    for limit in sorted({min(needed, limits.PAGE_ITEMS), limits.PAGE_ITEMS}) if needed > 0 else ():
        recalled = recall(limit)
        for memory in reversed(recalled):
            if memory.id in owners:
                owners[memory.id].score = memory.score
        if len(recalled) < limit or sum(item.score is not None for item, _memories in items) >= needed:
            return


def _fits(namespace: Namespace, condition: MatchCondition) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(namespace[::step], condition.path[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(wanted in (label, ANY_LABEL) for label, wanted in pairs)


def address_of(namespace: Namespace, key: str = "") -> str:
    """Without a key, the prefix of every address in and below the namespace."""
    return LANGGRAPH_SCHEME + "/".join(step.replace("%", "%25").replace("/", "%2F") for step in (*namespace, key))


def key_at(address: str) -> tuple[Namespace, str]:
    *namespace, key = map(unquote, address.removeprefix(LANGGRAPH_SCHEME).split("/"))
    return tuple(namespace), key


def matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        if any(name.startswith("$") for name in wanted):
            return all(_holds(value, name, operand) for name, operand in wanted.items())
        return isinstance(value, dict) and all(matches(value.get(name), inner) for name, inner in wanted.items())
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(matches, value, wanted))
    return bool(value == wanted)


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in ORDERINGS:
        raise ValueError(f"Unsupported operator: {name}")
    with suppress(TypeError, ValueError):
        value, operand = float(value), float(operand)
    try:
        return ORDERINGS[name](value, operand)
    except TypeError:
        return False
