"""Keeps the ledger of erasures. It lives outside the database, so that no restore can rewind it."""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock

from memoryhub.archive.ledger import LEDGER_NAME, Entry, Targets, extend_ledger, read_ledger, write_ledger
from memoryhub.errors import Unavailable
from memoryhub.models import Erasure, Workspace
from memoryhub.models.base import digest_of
from memoryhub.queries.paging import batched
from memoryhub.vocabulary import ActorKind

logger = logging.getLogger(__name__)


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


def copy_ledger_beside_backups() -> None:
    add_to_ledger([])


def adopt_ledger_in(folder: Path) -> None:
    """Takes in the ledger that travelled with the backups in this folder, if there is one."""
    add_to_ledger(read_ledger(folder / LEDGER_NAME))


def known_entries() -> list[Entry]:
    """The ledger's and, should it have been lost, those that only the default database still has."""
    listed = read_ledger(ledger_path())
    return [*listed, *unlisted_entries(listed)]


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
    """The digest by which the ledger knows a workspace's user."""
    return digest_of("user", slug, user_id)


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
