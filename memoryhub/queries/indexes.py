"""This process's indexes: loaded per scope on first use, then kept up with the database."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import QuerySet

from memoryhub.language import terms
from memoryhub.models import SearchEntry, Workspace
from memoryhub.models.memories import Content
from memoryhub.search.index import Entry, Index
from memoryhub.vocabulary import Tier

# Beyond these, the scopes that were used longest ago are dropped, to be loaded again when needed.
MOST_ENTRIES = 1_000_000
MOST_SCOPES = 2_000


def analysed(*texts: str) -> str:
    distinct = dict.fromkeys(term for text in texts if text for term in terms(text))
    return f" {' '.join(distinct)} "


def terms_of(content: Content) -> str:
    """What finds a memory."""
    return analysed(content.text, content.applies_when, content.question.get("raw_value", ""), *content.tags)


@dataclass(frozen=True)
class Scope:
    user_id: str | None
    """Empty for what has no user; None for what has any user, which only the workers may search."""
    archive: bool = False

    def entries(self, workspace: Workspace) -> QuerySet[SearchEntry]:
        entries = SearchEntry.objects.filter(workspace=workspace)
        entries = entries.exclude(user_id="") if self.user_id is None else entries.filter(user_id=self.user_id)
        return entries.filter(tier=Tier.ARCHIVE) if self.archive else entries.exclude(tier=Tier.ARCHIVE)


def scopes_for(user_id: str, *, archive: bool = False) -> list[Scope]:
    """What has no user, and the user's own."""
    return [Scope(owner, archive) for owner in dict.fromkeys(("", user_id))]


@dataclass
class _Loaded:
    epoch: UUID
    index: Index = field(default_factory=Index)
    last_id: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def catch_up(self, entries: QuerySet[SearchEntry]) -> None:
        if len(self.index.ids) > 2 * len(self.index) + 1000:
            # Mostly dead slots by now.
            self.index, self.last_id = Index(), 0
        rows = entries.filter(id__gt=self.last_id).order_by("id").values_list("id", *Entry._fields)
        for entry_id, *values in rows:
            self.index.put(Entry(*values))
            self.last_id = entry_id


_loaded: OrderedDict[tuple[str, Scope], _Loaded] = OrderedDict()
_loaded_lock = threading.Lock()


@contextmanager
def current_indexes(workspace: Workspace, scopes: Sequence[Scope]) -> Iterator[list[Index]]:
    """Use them only inside the block, and never inside a write, whose entries might be rolled back.

    Pass the shared scope first, so that all threads take the locks in one order.
    """
    with ExitStack() as stack:
        indexes = []
        for scope in scopes:
            loaded = _get(workspace, scope)
            stack.enter_context(loaded.lock)
            loaded.catch_up(scope.entries(workspace))
            indexes.append(loaded.index)
        yield indexes


def _get(workspace: Workspace, scope: Scope) -> _Loaded:
    key = (workspace.slug, scope)
    with _loaded_lock:
        if key not in _loaded or _loaded[key].epoch != workspace.index_epoch:
            _make_room()
            _loaded[key] = _Loaded(workspace.index_epoch)
        _loaded.move_to_end(key)
        return _loaded[key]


def _make_room() -> None:
    size = sum(len(loaded.index) for loaded in _loaded.values())
    while _loaded and (size > MOST_ENTRIES or len(_loaded) >= MOST_SCOPES):
        _key, dropped = _loaded.popitem(last=False)
        size -= len(dropped.index)
