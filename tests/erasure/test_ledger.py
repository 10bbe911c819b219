from uuid import uuid4

import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import transaction

from memoryhub.backups.erased import backups_with_erased_content
from memoryhub.backups.rewriting import run_rewrite_job
from memoryhub.erasure.erasing import erase_memory
from memoryhub.erasure.ledger import add_to_ledger, ledger_path, read_ledger
from memoryhub.erasure.replay import replay_erasures
from memoryhub.errors import Unavailable
from memoryhub.models import Conversation, Erasure, Memory
from tests.backups.helpers import back_up, plain_bytes, restore
from tests.cast import Team
from tests.erasure.helpers import archive, erase, tables_holding, turns_of

pytestmark = pytest.mark.slow


@pytest.fixture
def team(transactional_db):
    return Team("Harbour")


def test_an_erasure_that_never_committed_is_finished_at_start_up(team, agent):
    memory = agent.store("Quokka has a cat")
    with transaction.atomic():
        erase_memory(memory.id, actor=team.admin.actor)
        transaction.set_rollback(True)
    assert "Memory" in tables_holding("quokka")

    call_command("scan", "--index-only")

    assert (tables_holding("quokka"), Erasure.objects.get().actor_name) == ([], "harbour-admin")


def test_nothing_is_erased_if_the_ledger_cannot_be_written(team, agent):
    memory = agent.remember("Quokka has a cat")
    ledger_path().mkdir()

    answer = team.admin.send("DELETE", f"/memories/{memory['id']}", erase="true")

    assert (answer.status_code, agent.read(memory)["text"]) == (503, memory["text"])
    assert "ledger of erasures" in answer.json()["detail"]


def test_a_damaged_ledger_is_named_rather_than_skipped(team, agent):
    erase(team, agent.remember("Quokka has a cat"))
    ledger_path().write_bytes(ledger_path().read_bytes()[:-9])

    with pytest.raises(Unavailable, match="Line 1 of the ledger"):
        replay_erasures()


def test_a_lost_ledger_is_made_again_from_the_database_and_copied_beside_the_backups(team, agent):
    erase(team, agent.remember("Quokka has a cat"))
    entries = read_ledger(ledger_path())
    ledger_path().unlink()
    settings.BACKUP_DIR.mkdir()

    replay_erasures()

    assert len(entries) == 1
    assert read_ledger(ledger_path()) == read_ledger(settings.BACKUP_DIR / "erasures.jsonl") == entries


def test_a_restore_replays_every_kind_of_erasure(team, agent):
    talk, gone = archive(agent, "Hello", "My quokka is called Pim"), archive(agent, "Quokka again")
    memory = agent.remember("Bo's quokka is called Pim", conversation_id=talk["id"])
    agent.remember("Likes tea", user_id="quokka")
    backup = back_up()
    erase(team, memory, sources="true")
    team.admin.ok("DELETE", f"/conversations/{gone['id']}", erase="true")
    team.admin.ok("POST", "/erasures", {"user_id": "quokka"})

    restore(backup.path)

    assert (tables_holding("quokka"), turns_of(agent, talk)) == ([], ["Hello", ""])


def test_a_restore_knows_an_erased_record_under_another_id(team, agent):
    def store():
        turns = [{"speaker": "Bo", "text": "Quokka here", "at": "2026-03-01T09:00:00Z"}]
        return agent.remember("Quokka has a cat"), agent.ok("POST", "/conversations", {"ref": "c1", "turns": turns})

    empty = back_up()
    store()
    with_first_ids = back_up()
    restore(empty.path)
    memory, talk = store()
    erase(team, memory)
    team.admin.ok("DELETE", f"/conversations/{talk['id']}", erase="true")

    restore(with_first_ids.path)

    assert (Memory.objects.count(), Conversation.objects.count(), tables_holding("quokka")) == (1, 1, [])


def test_what_is_said_again_after_an_erasure_is_new_and_survives_a_restore(team, agent):
    erase(team, agent.remember("Quokka has a cat", user_id="ann"))
    team.admin.ok("POST", "/erasures", {"user_id": "ann"})
    agent.remember("Quokka has a cat", user_id="ann")

    restore(back_up().path)

    assert agent.recall("cat", user_id="ann") == ["Quokka has a cat"]


def test_only_backups_from_the_contents_lifetime_are_said_to_hold_it(team, agent):
    back_up()
    memory = agent.remember("Quokka has a cat")
    during = back_up()
    erase(team, memory)
    back_up()

    assert backups_with_erased_content(Erasure.objects.get()) == [during]


def test_an_erasure_in_a_workspace_that_is_not_here_taints_no_backup(team, agent):
    erase(team, agent.remember("Quokka has a cat"))
    (entry,) = read_ledger(ledger_path())
    add_to_ledger([entry.model_copy(update={"id": uuid4(), "workspace": "elsewhere", "at": entry.since})])

    back_up()

    assert backups_with_erased_content() == []


def test_backups_made_before_a_ledger_arrived_are_said_to_hold_its_content(team, agent):
    memory = agent.store("Quokka has a cat")
    with transaction.atomic():
        erase_memory(memory.id, actor=team.admin.actor)
        transaction.set_rollback(True)
    entries = read_ledger(ledger_path())
    ledger_path().unlink()
    meanwhile = back_up()

    add_to_ledger(entries)
    replay_erasures()
    back_up()

    assert backups_with_erased_content() == [meanwhile]
    run_rewrite_job("olive")
    assert (backups_with_erased_content(), b"Quokka" in plain_bytes(meanwhile.path)) == ([], False)
