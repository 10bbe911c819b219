import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.apps import apps
from django.db import connection

from memoryhub.accounts.invitations import invite
from memoryhub.accounts.tokens import create_agent_token
from memoryhub.backups import progress
from memoryhub.backups.catalogue import backup_health, list_backups
from memoryhub.backups.creating import request_backup, run_backup_job
from memoryhub.backups.file import BackupWriter, open_backup
from memoryhub.backups.file_format import BadBackup
from memoryhub.backups.progress import Stage, current_progress
from memoryhub.backups.tables import EXCLUDED_TABLES
from memoryhub.core.access import Author, actor_for_user, operator_of
from memoryhub.errors import Unavailable
from memoryhub.models import AuditEntry, Backup, Invitation, Job, Memory, Token, User
from memoryhub.vocabulary import ActorKind, Event, JobKind, Role
from tests.backups.helpers import back_up, leftovers, plain_bytes, write

pytestmark = pytest.mark.slow

# A new table is backed up by itself. Name it here once you are sure that it holds no credential.
BACKED_UP_TABLES = {
    "memoryhub_auditentry",
    "memoryhub_changeset",
    "memoryhub_comment",
    "memoryhub_conversation",
    "memoryhub_decision",
    "memoryhub_erasure",
    "memoryhub_fileline",
    "memoryhub_imprint",
    "memoryhub_judgement",
    "memoryhub_memory",
    "memoryhub_notice",
    "memoryhub_proposal",
    "memoryhub_proposalconversation",
    "memoryhub_proposalitem",
    "memoryhub_recalltally",
    "memoryhub_signal",
    "memoryhub_sourcewithdrawal",
    "memoryhub_turn",
    "memoryhub_version",
    "memoryhub_withdrawnclaim",
    "memoryhub_workspace",
}


def test_every_table_is_backed_up_or_excluded():
    assert set(connection.introspection.table_names()) - EXCLUDED_TABLES == BACKED_UP_TABLES


def test_only_tables_that_a_restore_never_empties_link_backed_up_tables_with_excluded_ones():
    links = {
        (model._meta.db_table, field.related_model._meta.db_table)
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.fields
        if field.is_relation and field.db_constraint
    }

    crossing = {target for source, target in links if (source in EXCLUDED_TABLES) != (target in EXCLUDED_TABLES)}
    assert crossing == {"memoryhub_workspace", "memoryhub_auditentry"}


def test_a_backup_is_one_private_file_that_was_reloaded_and_holds_no_credential(ada, backup_folder):
    secret = create_agent_token("scribe", actor=operator_of(ada.workspace))
    owner = User.objects.create_superuser("olive", password="fake-pw-123")
    seed = TOTP.activate(owner, generate_totp_secret()).instance.data["secret"]
    recovery = RecoveryCodes.activate(owner)
    invitation = invite(Role.VIEWER, actor=actor_for_user(owner, ada.workspace.slug))
    identity = SocialAccount.objects.create(user=owner, provider="https://id.example.org", uid="subject-17")
    SocialToken.objects.create(account=identity, token="fictional-access-token")

    back_up()

    (backup,) = list_backups()
    assert backup.state == Backup.State.VERIFIED
    assert backup.snapshot_at <= backup.verified_at
    assert ("memories", 3, 3) in backup.tables
    assert all(0 < table.expected == table.reloaded for table in backup.tables if table.name != "erasures")
    assert list(backup_folder.iterdir()) == [backup.path]
    assert (backup.path.stat().st_size, backup.path.stat().st_mode & 0o077) == (backup.size, 0)
    assert leftovers() == []
    assert AuditEntry.objects.get(event=Event.BACKUP_CREATED).ids == [str(backup.id)]
    with open_backup(backup.path) as archive:
        assert {section.table for section in archive.manifest.sections} == BACKED_UP_TABLES
    plain = plain_bytes(backup.path).decode()
    assert "Deploys are on Thursday" in plain
    credentials = [
        *(secret, Token.objects.get().digest, owner.password),
        *(seed, recovery.instance.data["seed"], *(f'"{code}"' for code in recovery.get_unused_codes())),
        *(invitation, Invitation.objects.get().digest),
        *(identity.provider, identity.uid, SocialToken.objects.get().token),
    ]
    assert not [word for word in credentials if word in plain]


def test_each_stage_reports_its_progress_while_the_turn_lasts(ada, monkeypatch):
    seen, report = [], progress.report

    def report_and_look(*arguments):
        report(*arguments)
        seen.append(current_progress())

    monkeypatch.setattr(progress, "report", report_and_look)
    back_up()

    assert {one.stage: one.share for one in seen} == {"writing": 1, "reloading": 1, "comparing": 1}
    assert any(0 < one.share < 1 for one in seen)
    # As a killed process leaves it.
    report(Stage.WRITING, 0.5)
    assert current_progress() is None


def test_writers_carry_on_during_a_backup_and_stay_out_of_it(ada, monkeypatch):
    add_table = BackupWriter.add_table

    def write_elsewhere(text):
        write(ada, text)
        connection.close()

    def add_table_after_a_write(writer, **table):
        with ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(write_elsewhere, f"Written just before the {table['label']}").result()
        return add_table(writer, **table)

    monkeypatch.setattr(BackupWriter, "add_table", add_table_after_a_write)
    backup = back_up()

    assert backup.reloaded_counts["memories"] == 3
    assert b"Written just before" not in plain_bytes(backup.path)
    assert Memory.objects.count() == 3 + len(BACKED_UP_TABLES)


def test_a_file_that_the_disk_changed_is_never_published(ada, backup_folder, monkeypatch):
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", lambda descriptor: os.pwrite(descriptor, b"rot", 100))
        with pytest.raises(BadBackup, match="damaged"):
            back_up()

    assert list(backup_folder.iterdir()) == []
    assert backup_health().last_verified is None


def test_a_full_disk_is_named_and_leaves_nothing(ada, backup_folder, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        with pytest.raises(Unavailable, match="No space left"):
            back_up()

    assert list(backup_folder.iterdir()) == []
    assert "No space left" in backup_health().failure.error


def test_an_unusable_backup_folder_is_named(backup_folder):
    backup_folder.write_text("A file is in the way.")

    with pytest.raises(Unavailable, match=f"Cannot write a backup to {backup_folder}"):
        back_up()

    assert backup_health().failure


def test_the_scheduled_backup_sweeps_up_after_a_crash(backup_folder, tmp_path):
    dead = Backup.objects.create(file_name="memoryhub-dead.jsonl.zst", trigger=Backup.Trigger.MANUAL)
    for leftover in (backup_folder / f"{dead.file_name}.partial", tmp_path / "memoryhub-scratch-1" / "db"):
        leftover.parent.mkdir()
        leftover.write_text("Half of something")

    run_backup_job("")

    assert leftovers() == []
    assert list(Backup.objects.values_list("trigger", "state")) == [("scheduled", "verified"), ("manual", "failed")]


def test_a_request_is_queued_once_and_made_in_the_name_of_the_person():
    olive = Author(kind=ActorKind.MEMBER, name="olive")
    request_backup(author=olive)
    request_backup(author=olive)
    assert (backup_health().queued, list_backups()) == (True, [])

    run_backup_job(Job.objects.get(kind=JobKind.BACKUP).key)

    backup = backup_health().last_verified
    assert (backup.trigger, backup.actor_name) == (Backup.Trigger.MANUAL, "olive")
