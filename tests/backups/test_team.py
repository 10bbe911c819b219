"""Members, roles, agents and the plan come back, and no way in does."""

import datetime

import pytest
from django.core.management import call_command

from memoryhub.accounts.credentials import holder_of, reset_password
from memoryhub.accounts.locked_out import find_locked_out
from memoryhub.accounts.members import change_role, remove_member
from memoryhub.accounts.workspaces import create_owner, issue_setup_secret
from memoryhub.backups.file_format import BadBackup
from memoryhub.backups.plan import change_plan
from memoryhub.backups.verifying import verify_backup
from memoryhub.core.access import COMMAND_LINE, operator_of
from memoryhub.errors import NotFound
from memoryhub.models import Agent, BackupPlan, Membership, Token, User
from memoryhub.restoring.installation import restore_backup
from memoryhub.restoring.preview import Part
from memoryhub.schemas.team import PlanChoices, Team
from memoryhub.vocabulary import Role
from tests.backups.helpers import back_up, plain_bytes, resealed, restore
from tests.cast import PASSWORD
from tests.restoring.helpers import move_to_new_machine

pytestmark = pytest.mark.slow

ROLES = {f"harbour-{role}": role for role in Role}


def make_owner(name):
    return create_owner(issue_setup_secret(), name=name, password=PASSWORD)


def roles():
    return dict(Membership.objects.filter(workspace="harbour").values_list("user__username", "role"))


def membership(role):
    return Membership.objects.get(user__username=f"harbour-{role}").id


@pytest.fixture
def olive(team):
    return make_owner("olive")


@pytest.fixture
def lose_the_machine(settings, tmp_path):
    return lambda backup: move_to_new_machine(backup, settings, tmp_path)


def test_the_team_and_the_plan_come_back_without_a_way_in(team, olive, lose_the_machine):
    User.objects.filter(pk=olive.pk).update(email="olive@example.org", language="zh-hant", wants_digest=False)
    change_plan({"every_hours": 6, "at": datetime.time(4, 30), "time_zone": "Asia/Taipei"}, author=COMMAND_LINE)
    secrets = [olive.password, *Token.objects.values_list("digest", flat=True)]
    path = lose_the_machine(back_up())

    restore(path)

    assert not any(secret.encode() in plain_bytes(path) for secret in secrets)
    assert (roles(), Token.objects.count()) == (ROLES, 0)
    owner = User.objects.get(is_superuser=True)
    assert (owner.username, owner.email, owner.language, owner.wants_digest) == (
        "olive", "olive@example.org", "zh-hant", False
    )  # fmt: skip
    plan = BackupPlan.objects.get()
    assert (plan.every_hours, plan.at, plan.time_zone) == (6, datetime.time(4, 30), "Asia/Taipei")
    locked_out = find_locked_out()
    assert [holder_of(key).username for _user, key in locked_out.people] == ["olive", *sorted(ROLES)]
    assert [agent.name for agent in locked_out.agents] == ["scribe"]

    reset_password(key := locked_out.people[0][1], PASSWORD)
    assert len(find_locked_out().people) == 3
    with pytest.raises(NotFound):
        holder_of(key)


def test_a_backup_that_has_no_team_takes_it_from_its_history(team, olive, lose_the_machine):
    team.agent.remember("Refunds within 14 days")
    change_role(membership("viewer"), Role.ADMIN, actor=operator_of(team.workspace))
    remove_member(membership("reviewer"), actor=operator_of(team.workspace))

    restore(resealed(lose_the_machine(back_up()), team=None))

    assert roles() == {"harbour-viewer": "admin", "harbour-admin": "admin"}
    assert (User.objects.get(is_superuser=True).username, Agent.objects.get().name) == ("olive", "scribe")


def test_what_was_decided_since_the_backup_stays(team, olive):
    change_plan({"keep_days": 30}, author=COMMAND_LINE)
    backup = back_up()
    change_plan({"keep_days": BackupPlan().keep_days}, author=COMMAND_LINE)
    change_role(membership("viewer"), Role.ADMIN, actor=operator_of(team.workspace))
    change_role(membership("admin"), Role.VIEWER, actor=operator_of(team.workspace))
    remove_member(membership("reviewer"), actor=operator_of(team.workspace))

    restore(backup.path)

    assert roles() == {"harbour-viewer": "admin", "harbour-admin": "viewer"}
    assert BackupPlan.objects.get().keep_days == BackupPlan().keep_days
    assert (User.objects.get(pk=olive.pk).check_password(PASSWORD), find_locked_out().agents) == (True, [])


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_removal_and_a_demotion_hold_in_whichever_order_backups_are_restored(team, lose_the_machine, order):
    team.add_member("noor", Role.ADMIN)
    older = back_up().path
    change_role(membership("admin"), Role.VIEWER, actor=operator_of(team.workspace))
    remove_member(membership("reviewer"), actor=operator_of(team.workspace))
    paths = (older, lose_the_machine(back_up()))

    for number in order:
        restore(paths[number])

    assert roles() == {"harbour-viewer": "viewer", "harbour-admin": "viewer", "noor": "admin"}


def test_an_installation_keeps_its_owner_and_their_choices(team, olive, lose_the_machine):
    change_plan({"every_hours": 6, "keep_days": 30}, author=COMMAND_LINE)
    path = lose_the_machine(back_up())
    make_owner("Harbour-Viewer")
    change_plan({"keep_days": 9}, author=COMMAND_LINE)

    restore(path)
    restore(path)

    assert User.objects.get(is_superuser=True).check_password(PASSWORD)
    assert roles() == {
        "olive": "admin", "Harbour-Viewer": "viewer", "harbour-reviewer": "reviewer", "harbour-admin": "admin"
    }  # fmt: skip
    assert BackupPlan.objects.values_list("every_hours", "keep_days").get() == (6, 9)


def test_one_workspace_brings_only_its_own_team(team, outsiders, olive, lose_the_machine):
    change_plan({"every_hours": 6}, author=COMMAND_LINE)

    restore_backup(author=COMMAND_LINE, path=lose_the_machine(back_up()), part=Part(workspace="Harbour"))

    assert set(User.objects.values_list("username", flat=True)) == set(ROLES)
    assert (Agent.objects.get().workspace_id, BackupPlan.objects.get().every_hours) == ("harbour", 24)


def test_a_plan_that_could_not_be_followed_fails_verification(team):
    plan = PlanChoices(
        every_hours=0, at=datetime.time(3), weekday=0, time_zone="UTC", keep_days=0, keep_weeks=1, keep_months=1
    )

    with pytest.raises(BadBackup, match="every_hours, keep_days"):
        verify_backup(resealed(back_up().path, team=Team(plan=plan)))


def test_the_command_lists_who_must_be_let_in_and_warns_without_a_terminal(team, olive, lose_the_machine, capsys):
    team.add_agent("night's; watch")

    call_command("backup", "restore", str(lose_the_machine(back_up())))

    out, err = capsys.readouterr()
    links = {line.split()[0]: line.split("/")[-2] for line in out.splitlines() if "/sign-in/reset/" in line}
    assert {name: holder_of(key).username for name, key in links.items()} == {one: one for one in ("olive", *ROLES)}
    assert "harbour-reviewer (reviewer of Harbour)" in out
    assert """token create --workspace=harbour '--agent=night'"'"'s; watch'""" in out
    assert "no erasures.jsonl lies beside the file" in err
