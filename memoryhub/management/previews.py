"""A restore's preview as lines for a terminal."""

from collections.abc import Iterator

from memoryhub.archive.ledger import LEDGER_NAME
from memoryhub.queries.previews import Fate, Preview, Sample, WorkspacePreview

SAMPLE_LENGTH = 70


def preview_lines(preview: Preview) -> Iterator[str]:
    yield f"The backup of {preview.snapshot_at:%Y-%m-%d %H:%M:%S} UTC is verified. Restoring it would do this:"
    for workspace in preview.workspaces:
        yield ""
        yield from _workspace_lines(workspace)
    if preview.memory_status:
        yield f"  Its status would be {preview.memory_status}."
    yield ""
    if preview.newer_changes:
        yield f"Warning: the backup is older than the live data. Changes made since: {preview.newer_changes:,}."
    if preview.ledger_missing:
        yield f"Warning: no {LEDGER_NAME} lies beside the file. What was erased after it was made may come back."


def _workspace_lines(workspace: WorkspacePreview) -> Iterator[str]:
    yield f"{_plain(workspace.name)}{_remark_on(workspace)}"
    if tables := {name: rows for name, rows in workspace.tables.items() if rows}:
        yield f"  {'':<24}{'added':>10}{'changed':>10}{'lost':>10}"
    for name, rows in tables.items():
        yield f"  {name.replace('_', ' '):<24}{rows.added:>10,}{rows.changed:>10,}{rows.lost:>10,}"
    for noun, rows in (("memory", workspace.memories), ("conversation", workspace.conversations)):
        for sample in rows.samples:
            yield f"  {sample.fate:<8}{noun} {sample.id}  {_words_of(sample)}".rstrip()


def _remark_on(workspace: WorkspacePreview) -> str:
    if not workspace.in_backup:
        return ": not in the backup; it stays, but empty"
    if workspace.is_new:
        return ": new here"
    if workspace.settings_change:
        return ": takes the backup's name and policy"
    return "" if workspace.differs else ": no difference"


def _words_of(sample: Sample) -> str:
    if sample.fate is Fate.CHANGED and sample.now != sample.then:
        return f"{_plain(sample.now)} → {_plain(sample.then)}"
    return _plain(sample.now or sample.then)


def _plain(text: str) -> str:
    """One short line, with nothing in it that a terminal would obey."""
    line = "".join(character if character.isprintable() else " " for character in text[:SAMPLE_LENGTH])
    return f"{line}…" if len(text) > SAMPLE_LENGTH else line
