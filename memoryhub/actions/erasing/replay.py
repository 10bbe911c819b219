"""Brings a database into step with the ledger: the live one after a crash, or a backup's before it is restored."""

from collections.abc import Iterable
from datetime import timedelta

from memoryhub import access
from memoryhub.actions.erasing.blanking import blank, pseudonymise
from memoryhub.actions.erasing.imports import clear_imports
from memoryhub.actions.erasing.inheritance import disinherit
from memoryhub.actions.erasing.records import reach_of_entry
from memoryhub.actions.ledger import add_to_ledger, ledger_path, pending_among, unlisted_entries
from memoryhub.actions.writing import Write, writing
from memoryhub.archive.ledger import Entry, read_ledger
from memoryhub.models import Backup, Erasure, Workspace
from memoryhub.queries.reach import Reach
from memoryhub.vocabulary import Event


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
        with writing(access.system_in(workspace, "ledger of erasures"), _event_of(entry)) as write:
            # It may only have been under way in another process.
            if not Erasure.objects.filter(pk=entry.id).exists():
                reach = reach_of_entry(workspace, entry)
                carry_out(write, entry, reach)
                if reach.rows:
                    _mark_backups_that_missed(entry)


def carry_out(write: Write, entry: Entry, reach: Reach) -> Erasure:
    disinherit(write.actor.workspace, reach.memories)
    blank(write, reach, at=entry.at)
    clear_imports(write.actor.workspace, reach)
    if reach.user_id:
        pseudonymise(write.actor.workspace, reach.user_id, f"erased:{entry.id.hex}", until=entry.at)
    write.touched.append(entry.id)
    return write.actor.workspace.erasures.create(
        id=entry.id,
        created_at=entry.at,
        actor_kind=entry.actor_kind,
        actor_name=entry.actor_name,
        since=entry.since,
        targets=entry.targets.model_dump(mode="json", exclude_defaults=True),
    )


def _mark_backups_that_missed(entry: Entry) -> None:
    """A ledger may arrive late. Backups made in the meantime are newer than the erasure, yet hold its content."""
    Backup.objects.filter(erased_until__gte=entry.at).update(erased_until=entry.at - timedelta(microseconds=1))


def _event_of(entry: Entry) -> Event:
    if entry.targets.user:
        return Event.USER_ERASED
    return Event.MEMORY_ERASED if entry.targets.memories else Event.CONVERSATION_ERASED
