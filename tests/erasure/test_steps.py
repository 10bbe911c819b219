import pytest
from django.db import OperationalError

from memoryhub.backups.catalogue import current_plan
from memoryhub.erasure import steps
from memoryhub.erasure.ledger import ledger_path, read_ledger
from memoryhub.models import AuditEntry, Backup, Erasure, Memory
from tests.backups.helpers import back_up, plain_bytes
from tests.cast import Team, signed_in
from tests.erasure.helpers import archive, run_backup_jobs, tables_holding
from tests.web.pages import url

pytestmark = pytest.mark.slow


@pytest.fixture
def team(transactional_db, monkeypatch):
    monkeypatch.setattr(steps, "STEP", 2)
    team = Team("Harbour")
    for pet in ("cat", "dog", "hen"):
        team.agent.remember(f"Quokka has a {pet}", user_id="quokka")
        archive(team.agent, f"Quokka's {pet} is ill", user_id="quokka")
    return team


@pytest.fixture
def before_step(monkeypatch):
    def install(number, action):
        turn, taken = steps.locked_with_rests, []

        def counting(workspace, **pace):
            taken.append(workspace)
            if len(taken) == number:
                action()
            return turn(workspace, **pace)

        monkeypatch.setattr(steps, "locked_with_rests", counting)

    return install


def erase_user(team, **headers):
    body = {"user_id": "quokka"}
    return team.admin.client.post("/api/v1/erasures", body, content_type="application/json", headers=headers)


def test_between_steps_others_write_and_recall_nothing_of_it(team, agent, before_step):
    seen = []

    def meanwhile():
        agent.remember("Tea is at four")
        seen.extend([tables_holding("hen"), agent.recall("quokka hen", user_id="quokka", tiers=["fact", "archive"])])

    before_step(1, meanwhile)
    assert erase_user(team).status_code == 201

    assert ("Memory" in seen[0], seen[1]) == (True, [])
    assert (tables_holding("quokka"), agent.recall("tea")) == ([], ["Tea is at four"])
    assert AuditEntry.objects.get(event="user.erased").actor_name == "harbour-admin"


def test_its_own_answer_is_kept_for_a_retry(team):
    first, again = (erase_user(team, **{"Idempotency-Key": "once"}) for _time in range(2))

    assert (again.status_code, again.json(), again["Idempotent-Replayed"]) == (201, first.json(), "true")


def test_one_that_is_cut_short_says_so_and_finishes_by_itself(team, agent, before_step):
    def fail():
        raise OperationalError("database or disk is full")

    before_step(2, fail)
    made = erase_user(team).json()
    halfway = back_up()
    assert "Being erased" in signed_in(team.admin).get(url("erasure", made["id"])).text
    assert (erase_user(team).json(), Memory.objects.exclude(text="").count()) == (made, 1)

    run_backup_jobs()

    assert (tables_holding("quokka"), b"quokka" in plain_bytes(halfway.path).lower()) == ([], False)
    assert len(read_ledger(ledger_path())) == Erasure.objects.count() == 1
    assert AuditEntry.objects.filter(event="user.erased").count() == 1


def test_the_label_goes_in_steps_too_and_a_replay_takes_the_rest(team, monkeypatch):
    def fail(*_arguments):
        raise OperationalError("database or disk is full")

    monkeypatch.setattr(steps, "LABELS_PER_MEMORY", 1)
    with monkeypatch.context() as last_step:
        last_step.setattr(steps, "pseudonymise", fail)
        made = erase_user(team).json()
    assert Memory.objects.filter(user_id="quokka").count() == 1

    run_backup_jobs()

    assert tables_holding("quokka") == []
    assert {memory.user_id for memory in Memory.objects.all()} == {f"erased:{made['id'].replace('-', '')}"}


def test_a_backup_between_steps_leads_to_no_alarm_about_fallen_turns(team, before_step, monkeypatch):
    monkeypatch.setattr("memoryhub.backups.retention.FEWEST_ROWS_LOST", 1)
    back_up()
    before_step(1, back_up)
    erase_user(team)

    assert (Backup.objects.first().holdings["turns"] > 0, back_up().holdings["turns"]) == (True, 0)
    assert "turns" not in (current_plan().fall or {})
