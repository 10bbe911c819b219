"""The ledger of erasures: ids and digests, never content. It is a file, so that no restore can rewind it."""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock
from pydantic import AwareDatetime, BaseModel, ValidationError

from memoryhub.core.disk import sync_folder
from memoryhub.core.paging import batched
from memoryhub.errors import Unavailable
from memoryhub.models import Erasure, Workspace
from memoryhub.models.base import digest_of
from memoryhub.vocabulary import ActorKind, Event

logger = logging.getLogger(__name__)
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

    @property
    def event(self) -> Event:
        if self.targets.user:
            return Event.USER_ERASED
        return Event.MEMORY_ERASED if self.targets.memories else Event.CONVERSATION_ERASED

    def as_erasure(self) -> Erasure:
        """Unsaved."""
        return Erasure(
            id=self.id,
            created_at=self.at,
            actor_kind=self.actor_kind,
            actor_name=self.actor_name,
            workspace_id=self.workspace,
            since=self.since,
            targets=self.targets.model_dump(mode="json", exclude_defaults=True),
        )


def ledger_path() -> Path:
    return Path(settings.DATA_DIR, LEDGER_NAME)


def add_to_ledger(entries: Iterable[Entry]) -> None:
    """Adds those that it lacks, and brings the copy in the backup folder up to date."""
    try:
        with FileLock(settings.DATA_DIR / "erasures.lock"):
            known = read_ledger(ledger_path())
            merged = _each_once([*entries, *known])
            if merged != known:
                write_ledger(ledger_path(), merged)
            _extend_the_copy(merged)
    except OSError as error:
        raise Unavailable(_("Cannot write the ledger of erasures: %(cause)s.") % {"cause": error.strerror}) from error


def strike_erasure(entry: Entry) -> None:
    """For one that failed. Left in the ledger, it would be carried out unannounced when a command next starts."""
    try:
        with FileLock(settings.DATA_DIR / "erasures.lock"):
            for path in (ledger_path(), Path(settings.BACKUP_DIR, LEDGER_NAME)):
                strike_from_ledger(path, entry.id)
    except OSError as error:
        raise Unavailable(
            _("The erasure is pending: it is in the ledger, and is carried out when memoryhub next starts.")
        ) from error


def copy_ledger_beside_backups() -> None:
    add_to_ledger([])


def known_entries() -> list[Entry]:
    """The ledger's and, should it have been lost, those that only the default database still has."""
    listed = read_ledger(ledger_path())
    return [*listed, *unlisted_entries(listed)]


def entries_in(workspace: Workspace) -> list[Entry]:
    """Newest first. Some may still be under way."""
    return _each_once(entry for entry in known_entries() if entry.workspace == workspace.slug)[::-1]


def unlisted_entries(listed: Iterable[Entry]) -> list[Entry]:
    """The default database's erasures that are not among these."""
    unlisted = set(Erasure.objects.values_list("id", flat=True)) - {entry.id for entry in listed}
    return [_entry_of(erasure) for ids in batched(unlisted) for erasure in Erasure.objects.filter(pk__in=ids)]


def pending_among(entries: Iterable[Entry]) -> list[Entry]:
    """Those that concern a workspace of the default database, and have not been carried out there. Oldest first."""
    done = set(Erasure.objects.values_list("id", flat=True))
    workspaces = set(Workspace.objects.values_list("slug", flat=True))
    return _each_once(entry for entry in entries if entry.id not in done and entry.workspace in workspaces)


def erased_until(snapshot_at: datetime) -> datetime:
    """Until when the snapshot, loaded as the default database, reflects every erasure.

    An erasure that was under way during the snapshot is older by the clock, yet not in it.
    """
    pending = pending_among(read_ledger(ledger_path()))
    return min([snapshot_at, *(entry.at - timedelta(microseconds=1) for entry in pending)])


def user_key(slug: str, user_id: str) -> str:
    """The digest by which the ledger knows a workspace's user. Spaces around an id make no other user."""
    return digest_of("user", slug, user_id.strip())


def names_user(entry: Entry, user_id: str) -> bool:
    """Entries of release 0.1 have the digest of the id with its spaces."""
    return entry.targets.user in (user_key(entry.workspace, user_id), digest_of("user", entry.workspace, user_id))


def _each_once(entries: Iterable[Entry]) -> list[Entry]:
    return sorted({entry.id: entry for entry in entries}.values(), key=lambda entry: entry.id)


def _entry_of(erasure: Erasure) -> Entry:
    return Entry(
        id=erasure.id,
        at=erasure.created_at,
        actor_kind=ActorKind(erasure.actor_kind),
        actor_name=erasure.actor_name,
        workspace=erasure.workspace_id,
        since=erasure.since,
        targets=Targets.model_validate(erasure.targets),
    )


def _extend_the_copy(entries: list[Entry]) -> None:
    """A backup folder that is full or read-only must not stop an erasure. The next backup tries again."""
    copy = Path(settings.BACKUP_DIR, LEDGER_NAME)
    if not entries or not copy.parent.is_dir():
        return
    try:
        extend_ledger(copy, entries)
    except (OSError, Unavailable) as error:
        logger.warning("Cannot bring %s up to date: %s", copy, error)


def read_ledger(path: Path) -> list[Entry]:
    """Empty if there is no such file. Damage is refused: to skip a line would bring back what it erased."""
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except FileNotFoundError:
        return []
    except OSError as error:
        message = _("Cannot read the ledger of erasures %(path)s: %(cause)s.")
        raise Unavailable(message % {"path": path, "cause": error.strerror}) from error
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


def strike_from_ledger(path: Path, entry_id: UUID) -> None:
    """Overwrites its line with spaces, which needs no room on a full disk."""
    with suppress(FileNotFoundError), path.open("r+b") as file:
        start = 0
        for line in file.read().splitlines(keepends=True):
            if line.startswith(b'{"id":"%s"' % str(entry_id).encode()):
                file.seek(start)
                file.write(b" " * len(line.rstrip()))
                file.flush()
                os.fsync(file.fileno())
            start += len(line)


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
        message = _(
            "Line %(number)s of the ledger of erasures %(path)s is damaged; replace the file with one of its copies."
        )
        raise Unavailable(message % {"number": number, "path": path}) from error
