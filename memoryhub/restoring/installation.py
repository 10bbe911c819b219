"""Replaces the data of every workspace, or of one, all or nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.translation import gettext as _

from memoryhub.backups.creating import back_up
from memoryhub.backups.databases import as_default, live_database
from memoryhub.backups.file_format import Manifest, Tally
from memoryhub.backups.rows import load_tables, read_lines
from memoryhub.backups.tables import Loading, Table, latest_schema
from memoryhub.backups.team import bring_back_team
from memoryhub.core import audit, jobs
from memoryhub.core.access import Author
from memoryhub.core.locks import lock_all, locked, others_paused
from memoryhub.errors import Outdated, Refusal, Unavailable
from memoryhub.models import AuditEntry, Backup, Changeset, Job, Restore, Workspace
from memoryhub.restoring.memory import plan_memory, restore_memory
from memoryhub.restoring.numbering import raise_floors
from memoryhub.restoring.ownership import delete_rows_of, owned_tables, read_lines_of, rows_of
from memoryhub.restoring.preview import EVERYTHING, Kept, Part, changes_to, changes_undone
from memoryhub.restoring.protecting import back_up_restored, promise_backup
from memoryhub.restoring.safety import keep_decisions_about, keep_safety_decisions
from memoryhub.restoring.source import Progress, Source, opened, silently
from memoryhub.search.entries import rebuild_index
from memoryhub.vocabulary import Event


@dataclass(frozen=True)
class Restoration:
    manifest: Manifest
    # None if the store had no workspace, and so nothing to lose, or if it was one memory.
    safety_backup: Backup | None = None
    # What to undo, if one memory got a new version.
    changeset: Changeset | None = None
    # How many changes the live data had had since the snapshot.
    newer_changes: int = 0
    ledger_missing: bool = False
    kept: Kept = field(default_factory=Kept)
    # Of the restored data, or why there is none. It is made after the commit, and not for one memory.
    backup: Backup | None = None
    backup_error: str = ""


@dataclass(frozen=True)
class _Request:
    source: Source
    author: Author
    overwrite_newer: bool
    progress: Progress
    before_commit: Callable[[Restoration], None]


class _Shared(Table):
    """A table that loading must not empty first, since it holds other workspaces' rows."""

    @property
    def loading(self) -> Loading:
        usual = super().loading
        return Loading.UNION if usual is Loading.REPLACE else usual


def restore_backup(
    *,
    author: Author,
    path: Path,
    key: str = "",
    part: Part = EVERYTHING,
    overwrite_newer: bool = False,
    progress: Progress = silently,
    before_commit: Callable[[Restoration], None] = silently,
) -> Restoration:
    """Makes this part of the live data what the file has. Raises `NewerData` if changes would be lost unasked."""
    with opened(path, progress, key=key) as source:
        part = source.find(part)
        request = _Request(source, author, overwrite_newer, progress, before_commit)
        if part.memory_id:
            return _restore_memory(request, part.memory_id)
        restoration, promise = _restore_workspaces(request, part)
    try:
        return replace(restoration, backup=back_up_restored(promise, author=author))
    except Refusal as refusal:
        # The restore itself has succeeded.
        return replace(restoration, backup_error=str(refusal))


def _restore_memory(request: _Request, memory_id: UUID) -> Restoration:
    source = request.source
    request.progress(Restore.Stage.REPLACING)
    keep_decisions_about(source, memory_id)
    plan = plan_memory(source, memory_id, overwrite_newer=request.overwrite_newer)
    source.forget_the_erased()
    with locked(plan.workspace):
        restoration = _about_to_restore(source, Part(memory_id=memory_id))
        changeset = restore_memory(source, plan, author=request.author, overwrite_newer=request.overwrite_newer)
        restoration = replace(restoration, changeset=changeset)
        request.before_commit(restoration)
    return restoration


def _restore_workspaces(request: _Request, part: Part) -> tuple[Restoration, Job | None]:
    source, slug = request.source, part.workspace
    if request.overwrite_newer:
        # It will go ahead, so this need not lengthen the pause.
        _forget_the_erased(source, slug)
    with _paused():
        if not request.overwrite_newer:
            _refuse_to_lose_changes(source, slug)
        # Something may have been erased a moment ago.
        _forget_the_erased(source, slug)
        changes = changes_to(part).count()
        restoration = replace(_about_to_restore(source, part), kept=keep_safety_decisions(source, slug))
        request.progress(Restore.Stage.SAVING)
        restoration = replace(restoration, safety_backup=_safety_backup(request.author))
        with transaction.atomic():
            lock_all()
            if changes_to(part).count() != changes:
                raise Unavailable(_("Something wrote during the pause. All processes must share the data folder."))
            _replace(source, slug, request.author, request.progress)
            promise = promise_backup()
            request.before_commit(restoration)
    return restoration, promise


def _about_to_restore(source: Source, part: Part) -> Restoration:
    newer_changes = changes_undone(part, since=source.manifest.snapshot_at)
    return Restoration(source.manifest, newer_changes=newer_changes, ledger_missing=source.ledger_missing)


def _forget_the_erased(source: Source, slug: str) -> None:
    # Erasing makes versions too.
    raise_floors(source, slug)
    source.forget_the_erased()


@contextmanager
def _paused() -> Iterator[None]:
    with others_paused():
        try:
            yield
        finally:
            with suppress(DatabaseError):
                jobs.renew_all_leases()


def _safety_backup(author: Author) -> Backup | None:
    return back_up(author=author, trigger=Backup.Trigger.BEFORE_RESTORE) if Workspace.objects.exists() else None


def _replace(source: Source, slug: str, author: Author, progress: Progress) -> None:
    progress(Restore.Stage.REPLACING)
    if slug:
        load_workspace(live_database(), source.scratch, slug)
    else:
        load_tables(live_database(), latest_schema().tables, lambda table: read_lines(source.scratch, table))
    bring_back_team(source.manifest.team, snapshot_at=source.manifest.snapshot_at, slug=slug, author=author)
    progress(Restore.Stage.INDEXING)
    workspaces = Workspace.objects.filter(slug=slug) if slug else Workspace.objects.all()
    for workspace in workspaces:
        rebuild_index(workspace)
        # They vouch for writes that may just have been taken back.
        workspace.receipts.all().delete()
    audit.record(author, Event.BACKUP_RESTORED, workspace=workspaces.get() if slug else None)


def _refuse_to_lose_changes(source: Source, slug: str) -> None:
    """Goes by content: a write that was under way during the snapshot is older than it by the clock, yet not in it."""
    tables = owned_tables(latest_schema().tables) if slug else latest_schema().tables
    replaced = [table for table in tables if table.loading is Loading.REPLACE]
    rows_changed = any(rows_of(table, slug).exists() for table in replaced) and any(
        Tally.of(read_lines_of(live_database(), table, slug)) != Tally.of(read_lines_of(source.scratch, table, slug))
        for table in replaced
    )
    policies = AuditEntry.objects.filter(event=Event.POLICY_CHANGED, created_at__gt=source.manifest.snapshot_at)
    if rows_changed or (policies.filter(workspace=slug) if slug else policies).exists():
        raise source.newer_data()


def load_workspace(live: BaseDatabaseWrapper, scratch: BaseDatabaseWrapper, slug: str) -> None:
    """Call it in a transaction."""
    tables = owned_tables(latest_schema().tables)
    replaced = [table for table in tables if table.loading is Loading.REPLACE]
    for table in replaced:
        delete_rows_of(live, table, slug)
    load_tables(live, [_Shared(table.model) for table in tables], lambda table: read_lines_of(scratch, table, slug))
    for table in replaced:
        with as_default(scratch):
            expected = rows_of(table, slug).count()
        # Loading skips a row whose id is taken.
        if rows_of(table, slug).count() != expected:
            message = _("Some of this workspace's %(table)s have ids that another workspace holds. Restore everything.")
            raise Outdated(message % {"table": table.label})
