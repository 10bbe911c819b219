"""This process's indexes: loaded per scope on first use, then kept up with the database."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from django.db import connection
from fasteners import ReaderWriterLock

from memoryhub.core.engines import vector_space
from memoryhub.models import Embedding, SearchEntry, Workspace
from memoryhub.search.index import Index
from memoryhub.search.scopes import Scope, new_entries, new_vectors

# Beyond these, the scopes that were used longest ago are dropped, to be loaded again when needed.
MOST_ENTRIES = 500_000
MOST_SCOPES = 2_000


@dataclass
class _Loaded:
    """Any number of searches read it at once. They wait only while new rows are put in, not while those are fetched."""

    epoch: tuple[UUID, str]
    index: Index = field(default_factory=Index)
    last_entry: int = 0
    last_vector: int = 0
    lock: ReaderWriterLock = field(default_factory=ReaderWriterLock)
    fetching: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_mostly_dead(self) -> bool:
        return len(self.index.ids) > 2 * len(self.index) + 1000

    def catch_up(self, workspace: Workspace, scope: Scope, *, newest_entry: int, newest_vector: int) -> None:
        """Going by the workspace's newest rows, a quiet scope does not look through the others' again and again."""
        if newest_entry <= self.last_entry and newest_vector <= self.last_vector:
            return
        with self.fetching:
            if newest_entry > self.last_entry:
                self.last_entry = max(self._put_entries(workspace, scope), newest_entry)
            if newest_vector > self.last_vector:
                self.last_vector = max(self._put_vectors(workspace, scope), newest_vector)

    def _put_entries(self, workspace: Workspace, scope: Scope) -> int:
        last_id = 0
        for entries in new_entries(workspace, scope, after=self.last_entry):
            with self.lock.write_lock():
                for entry in entries:
                    self.index.put(entry)
            last_id = entries[-1].id
        return last_id

    def _put_vectors(self, workspace: Workspace, scope: Scope) -> int:
        last_id = 0
        for vectors in new_vectors(workspace, scope, after=self.last_vector):
            with self.lock.write_lock():
                for one in vectors:
                    self.index.put_vector(one.item_id, one.digest, one.vector)
            last_id = vectors[-1].id
        return last_id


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
    loaded = [_get(workspace, scope, may_renew=catch_up) for scope in scopes]
    for scope, one in zip(scopes, loaded, strict=True):
        one.catch_up(workspace, scope, newest_entry=newest_entry, newest_vector=newest_vector if with_vectors else 0)
    with ExitStack() as stack:
        for one in loaded:
            stack.enter_context(one.lock.read_lock())
        yield [one.index for one in loaded]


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


def _get(workspace: Workspace, scope: Scope, *, may_renew: bool) -> _Loaded:
    key, epoch = (workspace.slug, scope), (workspace.index_epoch, vector_space())
    with _loaded_lock:
        if key not in _loaded or _loaded[key].epoch != epoch or (may_renew and _loaded[key].is_mostly_dead):
            _make_room()
            _loaded[key] = _Loaded(epoch)
        _loaded.move_to_end(key)
        return _loaded[key]


def _make_room() -> None:
    """The largest scope is spared, or one that is past the limit by itself would be loaded anew after every other."""
    sizes = {key: len(loaded.index) for key, loaded in _loaded.items()}
    if sizes:
        del sizes[max(sizes, key=sizes.__getitem__)]
    total = sum(sizes.values())
    for key, size in sizes.items():
        if total <= MOST_ENTRIES and len(_loaded) < MOST_SCOPES:
            return
        del _loaded[key]
        total -= size
