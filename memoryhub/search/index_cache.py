"""This process's indexes: loaded per scope on first use, then kept up with the database."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from django.db import connection

from memoryhub.core.engines import vector_space
from memoryhub.models import Embedding, SearchEntry, Workspace
from memoryhub.search.index import Index
from memoryhub.search.scopes import Scope, put_entries, put_vectors

# Beyond these, the scopes that were used longest ago are dropped, to be loaded again when needed.
MOST_ENTRIES = 500_000
MOST_SCOPES = 2_000


@dataclass
class _Loaded:
    epoch: tuple[UUID, str]
    index: Index = field(default_factory=Index)
    last_entry: int = 0
    last_vector: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def catch_up(self, workspace: Workspace, scope: Scope, *, newest_entry: int, newest_vector: int) -> None:
        """Going by the workspace's newest rows, a quiet scope does not look through the others' again and again."""
        if len(self.index.ids) > 2 * len(self.index) + 1000:
            # Mostly dead slots by now.
            self.index, self.last_entry, self.last_vector = Index(), 0, 0
        if newest_entry > self.last_entry:
            entries = scope.entries(workspace).filter(id__gt=self.last_entry)
            self.last_entry = max(put_entries(self.index, entries), newest_entry)
        if newest_vector > self.last_vector:
            embeddings = scope.embeddings(workspace).filter(id__gt=self.last_vector)
            self.last_vector = max(put_vectors(self.index, embeddings), newest_vector)


_loaded: OrderedDict[tuple[str, Scope], _Loaded] = OrderedDict()
_loaded_lock = threading.Lock()


@contextmanager
def current_indexes(
    workspace: Workspace, scopes: Sequence[Scope], *, with_vectors: bool = False, catch_up: bool = True
) -> Iterator[list[Index]]:
    """Use them only inside the block, and never inside a write, whose entries might be rolled back.

    Pass the shared scope first, so that all threads take the locks in one order.
    """
    newest_entry, newest_vector = _newest_rows(workspace) if catch_up else (0, 0)
    with ExitStack() as stack:
        indexes = []
        for scope in scopes:
            loaded = _get(workspace, scope)
            stack.enter_context(loaded.lock)
            if catch_up:
                loaded.catch_up(
                    workspace, scope, newest_entry=newest_entry, newest_vector=newest_vector if with_vectors else 0
                )
            indexes.append(loaded.index)
        yield indexes


def drop_outdated() -> None:
    """Lets go of what this process read before an erasure or a restore, even if nobody searches there again."""
    epochs = dict(Workspace.objects.values_list("slug", "index_epoch"))
    with _loaded_lock:
        for key in [key for key, loaded in _loaded.items() if loaded.epoch[0] != epochs.get(key[0])]:
            del _loaded[key]


def _newest_rows(workspace: Workspace) -> tuple[int, int]:
    """The last ids of its entries and embeddings. Every search asks, and the ORM would take ten times as long."""
    last_ids = (
        f"(SELECT coalesce(max(id), 0) FROM {model._meta.db_table} WHERE workspace_id = %s)"
        for model in (SearchEntry, Embedding)
    )
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(last_ids)}", [workspace.slug] * 2)
        newest_entry, newest_vector = cursor.fetchone()
    return newest_entry, newest_vector


def _get(workspace: Workspace, scope: Scope) -> _Loaded:
    key, epoch = (workspace.slug, scope), (workspace.index_epoch, vector_space())
    with _loaded_lock:
        if key not in _loaded or _loaded[key].epoch != epoch:
            _make_room()
            _loaded[key] = _Loaded(epoch)
        _loaded.move_to_end(key)
        return _loaded[key]


def _make_room() -> None:
    size = sum(len(loaded.index) for loaded in _loaded.values())
    while _loaded and (size > MOST_ENTRIES or len(_loaded) >= MOST_SCOPES):
        _key, dropped = _loaded.popitem(last=False)
        size -= len(dropped.index)
