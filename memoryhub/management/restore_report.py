"""What `backup restore` prints: the preview, its warnings, and who must be let back in."""

import shlex
from collections.abc import Iterator

from memoryhub import limits
from memoryhub.accounts.locked_out import LockedOut
from memoryhub.erasure.ledger import LEDGER_NAME
from memoryhub.management.base import reset_link
from memoryhub.restoring.installation import Restoration
from memoryhub.restoring.preview import Fate, Kept, Preview, Sample, WorkspacePreview

SAMPLE_LENGTH = 70


def preview_lines(preview: Preview) -> Iterator[str]:
    yield f"The backup of {preview.snapshot_at:%Y-%m-%d %H:%M:%S} UTC is verified. Restoring it would do this:"
    for workspace in preview.workspaces:
        yield ""
        yield from _workspace_lines(workspace)
    if preview.memory_status:
        yield f"  Its status would be {preview.memory_status}."
    yield ""
    yield from kept_lines(preview.kept)
    yield from warning_lines(preview)


def warning_lines(restore: Preview | Restoration) -> Iterator[str]:
    if restore.newer_changes:
        yield f"Warning: the backup is older than the live data. Changes made since: {restore.newer_changes:,}."
    if restore.ledger_missing:
        yield f"Warning: no {LEDGER_NAME} lies beside the file. What was erased after it was saved may come back."


def kept_lines(kept: Kept) -> Iterator[str]:
    if kept.withdrawals:
        yield f"Withdrawals that stay in force: {kept.withdrawals:,}."
    if kept.rejections:
        yield f"Held writes that stay rejected: {kept.rejections:,}."
    for name in kept.policies:
        yield f"{_plain(name)} keeps the stricter parts of its present policy."


def locked_out_lines(locked_out: LockedOut) -> Iterator[str]:
    if locked_out.people:
        yield "\nSend each member their sign-in link. It works once, within a day; `resetpassword` makes another."
    for user, key in locked_out.people:
        roles = [f"{one.role} of {_plain(one.workspace.name)}" for one in user.memberships.all()]
        yield f"  {user.username} ({', '.join(['owner'] * user.is_superuser + roles)})  {reset_link(key)}"
    if locked_out.agents:
        yield "\nThese agents need a token. If the old one was pinned or read-only, make the new one so too."
    for agent in locked_out.agents:
        options = [f"--workspace={agent.workspace_id}", f"--agent={_plain(agent.name, limits.NAME)}"]
        yield f"  memoryhub token create {shlex.join(options)}"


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


def _plain(text: str, most: int = SAMPLE_LENGTH) -> str:
    """One short line, with nothing in it that a terminal would obey."""
    line = "".join(character if character.isprintable() else " " for character in text[:most])
    return f"{line}…" if len(text) > most else line
