"""Brings in memories and conversations from our own export, with everything that has happened to them."""

from collections.abc import Sequence
from uuid import UUID

from memoryhub.access import Actor
from memoryhub.actions.importing.histories_outcomes import Planted
from memoryhub.actions.writing import Write
from memoryhub.drafts.importing import ImportOptions
from memoryhub.formats.importing.records import HistoryRecord

__all__ = ["Planted", "foresee_histories", "plant_histories", "withdraw_signals"]


def foresee_histories(records: Sequence[HistoryRecord], options: ImportOptions, *, actor: Actor) -> list[Planted]:
    """What `plant_histories` would answer for this chunk, in order. It changes nothing."""
    raise NotImplementedError


def plant_histories(
    write: Write, records: Sequence[HistoryRecord], options: ImportOptions, *, import_id: UUID
) -> list[Planted]:
    """Stores one chunk within the caller's write, and answers in order.

    It checks every field, and itself tells what is known, newer, deleted or erased, and what must be held. Memories
    that it changed are in `write.memories`. The caller writes an `Imprint` for each that was created or updated.
    One whose last version is an `import.undone` can be imported again.
    """
    raise NotImplementedError


def withdraw_signals(write: Write, memory_ids: Sequence[UUID], *, import_id: UUID) -> None:
    """For an undo: silences the signals that the import added to these memories, if they were there before it."""
    raise NotImplementedError
