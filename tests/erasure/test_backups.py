from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from memoryhub.backups import creating
from memoryhub.erasure.erasing import erase_memory
from memoryhub.erasure.replay import replay_erasures
from memoryhub.erasure.trash import empty_trash
from memoryhub.models import AuditEntry, Backup, Erasure, Withdrawal
from memoryhub.withdrawals.withdrawing import run_withdrawal_job
from tests.backups.helpers import back_up, plain_bytes, restore
from tests.cast import Team, signed_in
from tests.erasure.helpers import archive, erase, run_backup_jobs, tables_holding
from tests.web.pages import press, url
from tests.withdrawals.helpers import withdraw

pytestmark = pytest.mark.slow


@pytest.fixture
def team(transactional_db):
    return Team("Harbour")


@pytest.fixture
def leave_trash(agent, time_machine):
    def leave(*paths):
        for path in paths:
            agent.ok("DELETE", path)
        time_machine.move_to(timezone.now() + timedelta(days=31))
        empty_trash()

    return leave


def holders_after_the_jobs():
    run_backup_jobs()
    return [backup for backup in Backup.objects.verified() if b"quokka" in plain_bytes(backup.path).lower()]


def test_erasures_in_a_row_share_one_rewrite(team, agent):
    memories = [agent.remember(f"Quokka has a {pet}") for pet in ("cat", "dog", "hen")]
    back_up()

    for memory in memories:
        erase(team, memory)

    assert (holders_after_the_jobs(), AuditEntry.objects.filter(event="backup.rewritten").count()) == ([], 1)


def test_an_erasure_that_is_replayed_has_the_backups_rewritten_too(team, agent):
    memory = agent.store("Quokka has a cat")
    back_up()
    with transaction.atomic():
        erase_memory(memory.id, actor=team.admin.actor)
        transaction.set_rollback(True)

    replay_erasures()

    assert holders_after_the_jobs() == []


def test_a_backup_that_was_under_way_is_rewritten(team, agent, monkeypatch):
    memory, enter = agent.remember("Quokka has a cat"), creating.enter_in_catalogue

    def erase_first(backup, **options):
        erase(team, memory)
        assert "A backup was under way" in signed_in(team.admin).get(url("erasure", Erasure.objects.get().id)).text
        enter(backup, **options)

    monkeypatch.setattr(creating, "enter_in_catalogue", erase_first)

    assert b"Quokka" in plain_bytes(back_up().path)
    assert holders_after_the_jobs() == []


def test_restores_and_rewrites_leave_one_audit_entry(team, agent):
    memory = agent.remember("Quokka has a cat")
    backup = back_up()
    erase(team, memory)

    restore(backup.path)
    run_backup_jobs()
    restore(backup.path)

    assert AuditEntry.objects.get(event="memory.erased").actor_name == "harbour-admin"


def test_what_has_left_the_trash_is_listed_until_it_is_erased(team, agent, leave_trash):
    memory, talk = agent.remember("Quokka has a cat"), archive(agent, "Quokka here")
    backup = back_up()
    leave_trash(f"/memories/{memory['id']}", f"/conversations/{talk['id']}")
    admin = signed_in(team.admin)
    assert [str(row.id) for row in admin.get(url("emptied")).context["page"].items] == [talk["id"], memory["id"]]
    assert talk["id"] not in admin.get(url("emptied", id=f"{memory['id']} ")).text

    press(admin.get(url("erase_memory", memory["id"])), "Erase for good")
    team.admin.ok("DELETE", f"/conversations/{talk['id']}", erase="true")

    assert admin.get(url("emptied")).context["page"].items == []
    restore(backup.path)
    assert (tables_holding("quokka"), holders_after_the_jobs()) == ([], [])


def test_a_user_whose_words_have_all_left_the_trash_is_erased_from_the_backups(team, agent, leave_trash):
    memory = agent.remember("Quokka has a cat", user_id="ann")
    back_up()
    leave_trash(f"/memories/{memory['id']}")

    team.admin.ok("POST", "/erasures", {"user_id": "ann"})

    assert holders_after_the_jobs() == []


def test_an_older_copy_that_left_the_trash_is_erased_from_the_backups_too(team, agent, leave_trash):
    older = agent.remember("Quokka has a cat")
    back_up()
    leave_trash(f"/memories/{older['id']}")

    erase(team, agent.remember("Quokka has a cat"))

    assert holders_after_the_jobs() == []


@pytest.mark.parametrize("has_come_back", [False, True])
def test_a_user_whom_a_restore_dropped_is_erased_from_the_safety_backup(team, agent, has_come_back):
    before = back_up()
    agent.remember("Quokka has a cat", user_id="ann ")
    restore(before.path)
    if has_come_back:
        agent.remember("Likes tea", user_id="ann")
    assert team.admin.send("POST", "/erasures", {"user_id": "anne"}).status_code == 404
    assert team.admin.ok("POST", "/erasures/preview", {"user_id": "ann"})["only_in_backups"] != has_come_back

    first, again = (team.admin.ok("POST", "/erasures", {"user_id": "ann"}) for _time in range(2))

    assert (holders_after_the_jobs(), again) == ([], first)


def test_a_withdrawal_that_was_being_checked_keeps_no_erased_name_in_a_backup(team, agent, monkeypatch):
    monkeypatch.setattr("memoryhub.withdrawals.withdrawing.CHUNK", 1)
    memories = [agent.remember(f"She has a {pet}", source_ref="quokka.md") for pet in ("cat", "dog")]
    withdrawal = withdraw(team.admin, source_ref="quokka.md")
    checking = back_up()
    run_withdrawal_job(withdrawal["id"])

    for memory in memories:
        erase(team, memory)

    assert (withdrawal["state"], holders_after_the_jobs()) == ("checking", [])
    restore(checking.path)
    assert Withdrawal.objects.get().state == "withdrawn"
