"""Writes memories to a file, from one view of the data, without keeping writers waiting."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.backups.databases import as_default, snapshot_database
from memoryhub.conflicts.labels import label_lines
from memoryhub.core import access, audit
from memoryhub.core.access import Actor
from memoryhub.core.disk import sync_folder
from memoryhub.core.locks import locked
from memoryhub.errors import Unavailable
from memoryhub.files.exporting import ExportFormat, ExportRequest
from memoryhub.files.exporting.contents import (
    bullets,
    chosen_conversations,
    chosen_memories,
    conversation_lines,
    decision_lines,
    memory_lines,
    table_rows,
)
from memoryhub.files.exporting.writers import as_csv, as_jsonl, as_labels, as_markdown
from memoryhub.vocabulary import Event, Tier


@dataclass(frozen=True)
class Exported:
    memories: int
    conversations: int = 0
    omitted: int = 0
    """Memories for which the budget had no room."""
    labels: int = 0


def export_to_paths(requests: Mapping[Path, ExportRequest], *, actor: Actor) -> dict[Path, Exported]:
    """Each file takes its name only once all are whole. Only its owner can read it."""
    with ExitStack() as stack:
        drafts = {path: stack.enter_context(_draft_of(path)) for path in requests}
        with _recorded_view(actor):
            exported = {path: write_export(drafts[path], request, actor=actor) for path, request in requests.items()}
    return exported


def export_for_download(request: ExportRequest, *, actor: Actor) -> IO[bytes]:
    """A whole file, which has no name and goes when it is closed. A slow download then holds no snapshot open."""
    try:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(TemporaryFile(dir=settings.DATA_DIR))
            with _recorded_view(actor):
                write_export(file, request, actor=actor)
            file.seek(0)
            on_failure.pop_all()
    except OSError as error:
        raise Unavailable(_("Cannot write the export: %(cause)s.") % {"cause": error.strerror}) from error
    return file


def write_export(file: IO[bytes], request: ExportRequest, *, actor: Actor) -> Exported:
    memories = chosen_memories(actor, request)
    if request.format == ExportFormat.LABELS:
        access.require_admin(actor)
        labels = 0
        for line in as_labels(label_lines(actor.workspace, memories)):
            file.write(line)
            labels += 1
        return Exported(0, labels=labels)
    total = memories.count()
    if request.format == ExportFormat.CSV:
        file.writelines(as_csv(table_rows(memories)))
        return Exported(total)
    if request.format == ExportFormat.MARKDOWN:
        title = "Identity" if request.tier == Tier.IDENTITY else "Memory"
        budget = {"max_lines": request.max_lines, "max_bytes": request.max_bytes}
        chosen = bullets(memories, request)
        document = as_markdown(title, chosen, total=total, user_id=request.user_id or "", **budget)
        file.write(document.content)
        return Exported(document.kept, omitted=total - document.kept)
    conversations = chosen_conversations(actor, request)
    lines = conversation_lines(conversations), memory_lines(memories), decision_lines(memories, conversations)
    file.writelines(as_jsonl(*lines, workspace=actor.workspace.name, at=timezone.now()))
    return Exported(total, conversations.count())


@contextmanager
def _recorded_view(actor: Actor) -> Iterator[None]:
    """The export is on record before its first memory is read."""
    access.require_reviewer(actor)
    with locked(actor.workspace):
        audit.record(actor, Event.MEMORY_EXPORTED, workspace=actor.workspace)
    with snapshot_database() as snapshot, as_default(snapshot):
        yield


@contextmanager
def _draft_of(path: Path) -> Iterator[IO[bytes]]:
    try:
        with TemporaryDirectory(prefix=".memoryhub-export-", dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        sync_folder(path.parent)
    except OSError as error:
        raise Unavailable(_("Cannot write %(path)s: %(cause)s.") % {"path": path, "cause": error.strerror}) from error
