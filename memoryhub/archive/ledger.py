"""The ledger of erasures: one line of JSON for each, with ids and digests but no content."""

import os
from collections.abc import Iterable
from pathlib import Path
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, ValidationError

from memoryhub.archive.disk import sync_folder
from memoryhub.errors import Unavailable
from memoryhub.vocabulary import ActorKind

LEDGER_NAME = "erasures.jsonl"


class Targets(BaseModel, frozen=True):
    memories: tuple[UUID, ...] = ()
    conversations: tuple[UUID, ...] = ()
    turns: tuple[UUID, ...] = ()
    signals: tuple[UUID, ...] = ()
    records: tuple[str, ...] = ()
    """Digests by which the same memory, conversation or turn is known under another id."""
    user: str = ""
    """The digest of a `user_id`, if everything about it was erased."""


class Entry(BaseModel, frozen=True):
    id: UUID
    at: AwareDatetime
    actor_kind: ActorKind
    actor_name: str
    workspace: str
    since: AwareDatetime
    targets: Targets


def read_ledger(path: Path) -> list[Entry]:
    """Empty if there is no such file. Damage is refused: to skip a line would bring back what it erased."""
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise Unavailable(f"Cannot read the ledger of erasures {path}: {error.strerror}.") from error
    return [_entry(path, number, line) for number, line in enumerate(lines, start=1) if line.strip()]


def write_ledger(path: Path, entries: Iterable[Entry]) -> None:
    """Replaces the file in one step, so that no crash leaves half a line. Writers must take turns."""
    draft = path.with_name(f".{path.name}.new")
    draft.touch(mode=0o600)
    with draft.open("wb") as file:
        file.writelines(entry.model_dump_json(exclude_defaults=True).encode() + b"\n" for entry in entries)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def extend_ledger(path: Path, entries: Iterable[Entry]) -> bool:
    """Adds those that a copy lacks, and says whether there were any. It keeps what others have put there."""
    known = {entry.id: entry for entry in read_ledger(path)}
    if missing := [entry for entry in entries if entry.id not in known]:
        write_ledger(path, [*known.values(), *missing])
    return bool(missing)


def _entry(path: Path, number: int, line: bytes) -> Entry:
    try:
        return Entry.model_validate_json(line)
    except ValidationError as error:
        message = f"Line {number} of the ledger of erasures {path} is damaged; replace the file with one of its copies."
        raise Unavailable(message) from error
