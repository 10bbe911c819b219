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
from memoryhub.vocabulary import ActorKind

logger = logging.getLogger(__name__)


def ledger_path() -> Path:
    return Path(settings.DATA_DIR, LEDGER_NAME)


def add_to_ledger(entries: Iterable[Entry]) -> None:
    """Adds those that it lacks, and brings the copy in the backup folder up to date."""
    try:
        with FileLock(settings.DATA_DIR / "erasures.lock"):
            known = read_ledger(ledger_path())
            merged = sorted({entry.id: entry for entry in (*entries, *known)}.values(), key=lambda entry: entry.id)
            if merged != known:
                write_ledger(ledger_path(), merged)
            _copy_beside_backups(merged)
    except OSError as error:
        raise Unavailable(_("Cannot write the ledger of erasures: %(cause)s.") % {"cause": error.strerror}) from error


def adopt_ledger_in(folder: Path) -> None:
    """Takes in the ledger that travelled with the backups in this folder, if there is one."""
    add_to_ledger(read_ledger(folder / LEDGER_NAME))


def pending_entries() -> list[Entry]:
    """Those that concern a workspace of the default database, and have not been carried out there."""
    done = set(Erasure.objects.values_list("id", flat=True))
    workspaces = set(Workspace.objects.values_list("slug", flat=True))
    return [entry for entry in read_ledger(ledger_path()) if entry.id not in done and entry.workspace in workspaces]


def erased_until(snapshot_at: datetime) -> datetime:
    """Until when the snapshot, loaded as the default database, reflects every erasure.

    An erasure that was under way during the snapshot is older by the clock, yet not in it.
    """
    return min([snapshot_at, *(entry.at - timedelta(microseconds=1) for entry in pending_entries())])


def entry_of(erasure: Erasure) -> Entry:
    return Entry(
        id=erasure.id,
        at=erasure.created_at,
        actor_kind=ActorKind(erasure.actor_kind),
        actor_name=erasure.actor_name,
        workspace=erasure.workspace_id,
        since=erasure.since,
        targets=Targets.model_validate(erasure.targets),
    )


def _copy_beside_backups(entries: list[Entry]) -> None:
    """A backup folder that is full or read-only must not stop an erasure. The next backup tries again."""
    copy = Path(settings.BACKUP_DIR, LEDGER_NAME)
    if not entries or not copy.parent.is_dir():
        return
    try:
        extend_ledger(copy, entries)
    except (OSError, Unavailable) as error:
        logger.warning("Cannot bring %s up to date: %s", copy, error)
