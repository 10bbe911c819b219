import pytest
from django.db import OperationalError

from memoryhub.accounts.tokens import create_agent_token, create_member_token, revoke_token
from memoryhub.backups.catalogue import list_backups
from memoryhub.backups.file_format import BadBackup
from memoryhub.core.access import COMMAND_LINE, actor_for_token, operator_of
from memoryhub.errors import Outdated, Paused, Unauthenticated, Unavailable
from memoryhub.memories.recall import find_relevant
from memoryhub.models import AuditEntry, Backup, Membership, Memory, Token, Turn, User, Version, Workspace
from memoryhub.restoring.installation import restore_backup
from memoryhub.schemas import RecallQuery
from memoryhub.vocabulary import Event, Role
from tests.backups.helpers import admin_of, back_up, leftovers, plain_bytes, restore, stored_rows, with_94_days, write
from tests.restoring.helpers import elsewhere, move_to_new_machine

pytestmark = pytest.mark.slow

REBUILD_INDEX = "memoryhub.restoring.installation.rebuild_index"


def recalled(actor, words):
    return len(find_relevant(actor, RecallQuery(query=words)))


def test_a_restore_brings_back_every_value_and_keeps_what_it_replaced(ada, backup):
    before = stored_rows()
    write(ada, "The shop cat is called Biscuit")
    Workspace.objects.update(name="Renamed")
    assert recalled(ada, "Biscuit") == 1

    done = restore(backup.path)
    safety = done.safety_backup

    assert stored_rows() == before
    assert Turn.objects.filter(at="2026-03-01T09:00:00Z").exists()
    assert Workspace.objects.get().name == "Harbour Books"
    ada.workspace.refresh_from_db()
    assert (recalled(ada, "Biscuit"), recalled(ada, "refunds")) == (0, 1)
    assert list_backups() == [done.backup, safety, backup]
    assert (safety.trigger, safety.state) == (Backup.Trigger.BEFORE_RESTORE, Backup.State.VERIFIED)
    assert b"Biscuit" in plain_bytes(safety.path)
    assert leftovers() == []


def test_a_restore_rewinds_neither_access_nor_the_audit_log(ada):
    revoked = create_agent_token("intern", actor=operator_of(ada.workspace))
    backup = back_up()
    revoke_token(Token.objects.get(), actor=operator_of(ada.workspace))
    later = admin_of("Night Market")
    granted = create_agent_token("scribe", actor=operator_of(later.workspace))
    write(later, "Stalls open at six")
    history = set(AuditEntry.objects.all())

    restore(backup.path)

    assert actor_for_token(granted).workspace == later.workspace
    assert not later.workspace.memories.exists()
    with pytest.raises(Unauthenticated):
        actor_for_token(revoked)
    added = AuditEntry.objects.exclude(pk__in=[entry.pk for entry in history])
    assert history < set(AuditEntry.objects.all())
    assert sorted(entry.event for entry in added) == [*[Event.BACKUP_CREATED] * 2, Event.BACKUP_RESTORED]


def test_a_bad_file_and_an_unasked_loss_leave_the_live_data_alone(ada, backup):
    write(ada, "The shop cat is called Biscuit")
    before = stored_rows()

    with pytest.raises(BadBackup):
        restore(with_94_days(backup.path))
    with pytest.raises(Outdated, match="newer than this backup"):
        restore_backup(author=COMMAND_LINE, path=backup.path)

    assert stored_rows() == before
    assert list_backups() == [backup]


def test_a_failure_at_the_last_step_changes_nothing(ada, backup, backup_folder, monkeypatch):
    def full(workspace):
        raise OperationalError("database or disk is full")

    write(ada, "The shop cat is called Biscuit")
    before = stored_rows()
    monkeypatch.setattr(REBUILD_INDEX, full)

    with pytest.raises(Unavailable, match="Cannot restore the backup: database or disk is full"):
        restore(backup.path)

    assert stored_rows() == before
    assert {backup.path for backup in list_backups()} == set(backup_folder.glob("memoryhub-*"))


def test_during_a_restore_readers_see_the_old_data_and_writers_are_kept_out(ada, backup, monkeypatch):
    write(ada, "The shop cat is called Biscuit")
    seen = []

    def read_then_write():
        seen.append(Memory.objects.count())
        with pytest.raises(Paused):
            write(ada, "Stalls open at six")

    monkeypatch.setattr(REBUILD_INDEX, lambda workspace: elsewhere(read_then_write))
    restore(backup.path)

    assert (seen, Memory.objects.count()) == ([4], 3)
    assert write(ada, "Stalls open at six").version == 1


def test_a_write_that_gets_past_the_pause_stops_the_restore(ada, backup, monkeypatch):
    """As from a process that does not share the data folder. The safety backup would lack it."""
    monkeypatch.setattr("memoryhub.restoring.installation.back_up", lambda **_: write(ada, "Stalls open at six"))

    with pytest.raises(Unavailable, match="must share the data folder"):
        restore(backup.path)

    assert Memory.objects.count() == 4


def test_accounts_stay_as_they_are_today(ada):
    leaver = create_member_token("lee", Role.REVIEWER, actor=operator_of(ada.workspace))
    demoted = create_member_token("dee", Role.ADMIN, actor=operator_of(ada.workspace))
    owner = User.objects.create_superuser("olive", password="the old password")
    backup = back_up()
    Membership.objects.filter(user__username="lee").delete()
    Membership.objects.update(role=Role.VIEWER)
    owner.set_password("the new password")
    owner.save()

    restore(backup.path)

    assert User.objects.get(username="olive").check_password("the new password")
    assert actor_for_token(demoted).role == Role.VIEWER
    with pytest.raises(Unauthenticated):
        actor_for_token(leaver)


def test_on_a_new_machine_names_survive_and_access_does_not(ada, settings, tmp_path):
    token = create_agent_token("scribe", actor=operator_of(ada.workspace))
    stalls = write(actor_for_token(token), "Stalls open at six")
    path = move_to_new_machine(back_up(), settings, tmp_path)

    assert restore_backup(author=COMMAND_LINE, path=path).safety_backup is None

    assert Version.objects.get(memory=stalls.id).actor_name == "scribe"
    assert {"ada", "scribe"} <= set(AuditEntry.objects.values_list("actor_name", flat=True))
    assert (User.objects.count(), Token.objects.count()) == (0, 0)
