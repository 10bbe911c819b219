"""Compares a record with the memory that an earlier copy of it became."""

from collections.abc import Sequence
from typing import Any

from memoryhub.actions.importing.entries import MemoryEntry
from memoryhub.actions.importing.imprints import digest_of_content
from memoryhub.models import Imprint, Memory
from memoryhub.vocabulary import LIVE_STATUSES, Status

# A file that is silent about these leaves them as they are.
UPDATED_IF_GIVEN = ("observed_at", "source")
UPDATED = (
    "text", "kind", "tier", "run_id", "source_ref", "basis", "applies_when", "tags", "metadata", "lesson", "question"
)  # fmt: skip


def is_as_imported(memory: Memory, imprint: Imprint) -> bool:
    return memory.version == imprint.after or digest_of_content(memory.content()) == imprint.content


def is_older(entry: MemoryEntry, memory: Memory, imprints: Sequence[Imprint]) -> bool:
    last_change = imprints[-1].changed_at
    if entry.changed_at and last_change and entry.changed_at != last_change:
        return entry.changed_at < last_change
    # Without dates to go by, what was seen before is the past, and so is what would undo a supersession.
    revives = entry.memory.status in LIVE_STATUSES and memory.status not in (*LIVE_STATUSES, Status.EXPIRED)
    return revives or any(imprint.fingerprint == entry.fingerprint for imprint in imprints)


def changes_for(entry: MemoryEntry, memory: Memory) -> dict[str, Any]:
    names = ["expires_at"] if entry.record.key or entry.draft.expires_at else []
    if entry.record.key:
        names += [*UPDATED, *(name for name in UPDATED_IF_GIVEN if getattr(entry.draft, name))]
    if not (entry.memory.status in LIVE_STATUSES and memory.status in LIVE_STATUSES):
        names.append("status")
    values = {name: getattr(entry.memory, name) for name in names}
    return {name: value for name, value in values.items() if value != getattr(memory, name)}
