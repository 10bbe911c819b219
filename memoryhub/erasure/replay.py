"""Brings a database into step with the ledger: the live one after a crash, or a backup's before it is restored."""

from collections.abc import Iterable
from datetime import timedelta

from memoryhub.core import access
from memoryhub.core.locks import locked
from memoryhub.erasure.ledger import Entry, add_to_ledger, ledger_path, pending_among, read_ledger, unlisted_entries
from memoryhub.erasure.steps import Steps
from memoryhub.erasure.targets import reach_of_entry
from memoryhub.models import Backup, Workspace


def replay_erasures() -> None:
    """Works on the default database. Erasures that only it knows of go into the ledger."""
    listed = read_ledger(ledger_path())
    if unlisted := unlisted_entries(listed):
        add_to_ledger(unlisted)
    replay(listed)


def replay(entries: Iterable[Entry]) -> None:
    """Carries out those that the default database has missed, and leaves the ledger alone."""
    for entry in pending_among(entries):
        workspace = Workspace.objects.get(pk=entry.workspace)
        with locked(workspace):
            _mark_backups_that_missed(entry)
        Steps(access.system_in(workspace, "ledger of erasures"), entry, reach_of_entry(workspace, entry)).finish()


def _mark_backups_that_missed(entry: Entry) -> None:
    """A ledger may arrive late. Backups made in the meantime are newer than the erasure, yet hold its content."""
    Backup.objects.filter(erased_until__gte=entry.at).update(erased_until=entry.at - timedelta(microseconds=1))
