"""Compares a backup with the live data. Both are read in the order of their keys, so neither is held in memory."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from heapq import merge
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import F

from memoryhub.backups.databases import as_default, snapshot_database
from memoryhub.backups.tables import Loading, Table, latest_schema
from memoryhub.models import Conversation, Memory, Restore, Version, Withdrawal, WithdrawnClaim, Workspace
from memoryhub.models.memories import CONTENT_FIELDS
from memoryhub.restoring.memory import plan_memory
from memoryhub.restoring.ownership import owned_tables, owner_lookup, read_values, rows_of
from memoryhub.restoring.preview import (
    EVERYTHING,
    Difference,
    Fate,
    Part,
    Preview,
    Sample,
    WorkspacePreview,
    changes_to,
    changes_undone,
)
from memoryhub.restoring.safety import keep_decisions_about, keep_safety_decisions
from memoryhub.restoring.source import Progress, Source, opened, silently
from memoryhub.vocabulary import Status

# For each fate.
SAMPLES = 3
# Their rows are made anew for the restored data, and nothing of them is lost.
STAYING = (Withdrawal._meta.db_table, WithdrawnClaim._meta.db_table)


def preview_restore(*, path: Path, key: str = "", part: Part = EVERYTHING, progress: Progress = silently) -> Preview:
    """Verifies the file, and says what restoring this part of it would do. The live data is untouched."""
    with opened(path, progress, key=key) as source, snapshot_database() as live:
        progress(Restore.Stage.COMPARING)
        part = source.find(part)
        source.hide_the_erased()
        with as_default(live):
            preview = Preview(
                part=part,
                snapshot_at=source.manifest.snapshot_at,
                workspaces=[],
                newer_changes=changes_undone(part, since=source.manifest.snapshot_at),
                changes_seen=changes_to(part).count(),
                ledger_missing=source.ledger_missing,
                store_is_empty=not Workspace.objects.exists(),
            )
            if part.memory_id:
                _compare_memory(preview, source, part.memory_id)
            else:
                in_backup = _workspaces_in(source.scratch, part.workspace)
                preview.kept = keep_safety_decisions(source, part.workspace)
                preview.workspaces = _compare_workspaces(live, source.scratch, part.workspace, in_backup)
            preview.add_words("now")
        with as_default(source.scratch):
            preview.add_words("then")
            _note_versions(preview)
    return preview


def _compare_memory(preview: Preview, source: Source, memory_id: UUID) -> None:
    preview.memory_is_overruled = keep_decisions_about(source, memory_id)
    plan = plan_memory(source, memory_id, overwrite_newer=True)
    workspace = WorkspacePreview(slug=plan.workspace.slug, name=plan.workspace.name)
    if not plan.changes_nothing:
        _count(workspace.memories, Fate.ADDED if plan.is_gone else Fate.CHANGED, memory_id)
    preview.workspaces, preview.memory_status = [workspace], Status(plan.content["status"])


def _compare_workspaces(
    live: BaseDatabaseWrapper, scratch: BaseDatabaseWrapper, slug: str, in_backup: Collection[str]
) -> list[WorkspacePreview]:
    now, then = _workspaces_in(live, slug), _workspaces_in(scratch, slug)
    previews = {
        key: WorkspacePreview(
            slug=key,
            name=workspace.name,
            in_backup=key in in_backup,
            is_new=key not in now,
            settings_change=_settings(then[key]) != _settings(workspace),
        )
        for key, workspace in sorted((then | now).items())
    }
    for table in sorted(owned_tables(latest_schema().tables), key=lambda table: table.label):
        if table.loading is Loading.REPLACE and table.name not in STAYING:
            for key, difference in _compare_table(live, scratch, table, slug).items():
                if table.name == Memory._meta.db_table:
                    previews[key].memories = difference
                elif table.name == Conversation._meta.db_table:
                    previews[key].conversations = difference
                else:
                    previews[key].others[table.label] = difference
    return list(previews.values())


def _workspaces_in(connection: BaseDatabaseWrapper, slug: str) -> dict[str, Workspace]:
    with as_default(connection):
        return Workspace.objects.in_bulk([slug] if slug else None)


def _settings(workspace: Workspace) -> tuple[str, object]:
    return workspace.name, workspace.policy_overrides


def _compare_table(
    live: BaseDatabaseWrapper, scratch: BaseDatabaseWrapper, table: Table, slug: str
) -> dict[str, Difference]:
    # Newest first, for the sake of the samples.
    rows = rows_of(table, slug).order_by("-pk")
    fields: Sequence[str] = [field.attname for field in table.fields.values() if not field.primary_key]
    if table.name == Memory._meta.db_table:
        # A blank is as good as absent, and scores only sum up the signals, which are counted apart.
        rows, fields = rows.filter(erased_at=None), CONTENT_FIELDS
    elif table.name == Version._meta.db_table:
        rows = rows.filter(memory__erased_at=None)
    is_sampled = table.name in (Memory._meta.db_table, Conversation._meta.db_table)
    names = ["pk", owner_lookup(table), *fields]
    differences: defaultdict[str, Difference] = defaultdict(Difference)
    with closing(read_values(live, rows, names)) as now, closing(read_values(scratch, rows, names)) as then:
        for fate, (key, owner, *_values) in _fates(now, then):
            _count(differences[owner], fate, UUID(key) if is_sampled else None)
    return differences


def _fates(now: Iterator[list[Any]], then: Iterator[list[Any]]) -> Iterator[tuple[Fate, list[Any]]]:
    """The rows that differ. Each begins with its key, and both sides come in falling order of it."""
    both = merge(((Fate.LOST, row) for row in now), ((Fate.ADDED, row) for row in then), key=_key, reverse=True)
    for _same_key, found in groupby(both, key=_key):
        (fate, row), *other = found
        if not other:
            yield fate, row
        elif other[0][1] != row:
            yield Fate.CHANGED, row


def _key(found: tuple[Fate, list[Any]]) -> Any:
    return found[1][0]


def _count(difference: Difference, fate: Fate, sample_id: UUID | None) -> None:
    count = getattr(difference, fate) + 1
    setattr(difference, fate, count)
    if sample_id and count <= SAMPLES:
        difference.samples.append(Sample(id=sample_id, fate=fate))


def _note_versions(preview: Preview) -> None:
    samples = {sample.id: sample for workspace in preview.workspaces for sample in workspace.memories.samples}
    current = Version.objects.filter(memory__in=samples, number=F("memory__version"))
    for memory_id, version_id in current.values_list("memory", "pk"):
        samples[memory_id].version_id = version_id
