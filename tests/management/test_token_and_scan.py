import io
import json

import pytest
from django.core.management import CommandError, call_command

from memoryhub.accounts.workspaces import issue_setup_secret
from memoryhub.conflicts.comparing import compare_next
from memoryhub.core import engines
from memoryhub.core.model_status import QueueSizes, engine_status, queue_sizes
from memoryhub.models import User, Workspace
from tests.cast import Caller
from tests.inference.test_files import place

pytestmark = pytest.mark.django_db


def run(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output, stderr=io.StringIO())
    return output.getvalue().strip()


def test_a_token_brings_its_workspace_and_agent_with_it():
    first, second = (
        run("token", "create", "--workspace", name, "--agent", "小幫手") for name in ("研發 Team", "研發-team")
    )

    assert Caller(first).remember("Ann has a cat")["author"] == "小幫手"
    assert Caller(second).recall("cat") == ["Ann has a cat"]
    run("token", "revoke", first[:12])
    assert [Caller(token).send("GET", "/memories").status_code for token in (first, second)] == [401, 200]


def test_a_members_token_gives_no_password_and_leaves_the_first_run_link():
    token = run("token", "create", "--workspace", "w", "--member", "ann", "--role", "reviewer")

    assert Caller(token).actor.role == "reviewer"
    assert not User.objects.get().has_usable_password()
    assert issue_setup_secret()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--workspace", "!!!", "--agent", "a"], "letter or digit"),
        (["--workspace", "C#", "--agent", "a"], "too close"),
        (["--workspace", "w", "--agent", " "], "agent's name"),
        (["--workspace", "w", "--agent", "a\udc80"], "printable"),
        (["--workspace", "w", "--member", "ann"], "--role"),
        (["--workspace", "C++", "--member", "ann", "--role", "admin"], "already has the role viewer"),
    ],
)
def test_a_bad_request_for_a_token_leaves_nothing_behind(arguments, cause):
    run("token", "create", "--workspace", "C++", "--member", "ann", "--role", "viewer")

    with pytest.raises(CommandError, match=cause):
        run("token", "create", *arguments)

    assert Workspace.objects.count() == 1


@pytest.mark.slow
def test_scan_runs_the_proposers_that_it_is_asked_to(agent):
    for text in ("Deploys are on Tuesday", "Deploys are on Thursday", "ok thanks"):
        agent.remember(text)

    reports = [json.loads(run("scan", "--json", *options)) for options in (["--index-only"], [], ["--no-grace"])]

    assert [report["open_proposals"] for report in reports] == [0, 1, 2]
    assert (reports[0]["models"], reports[0]["judged_pairs"]) == (False, 0)


def test_scan_finishes_what_a_withdrawn_card_puts_back_in_line(team, agent, fake_judge):
    for text in ("Deploys are on Tuesday", "Deploys are on Thursday"):
        agent.remember(text)
    compare_next(team.workspace)

    report = json.loads(run("scan", "--json"))

    assert report == {"models": True, "judged_pairs": 1, "open_proposals": 0}
    assert queue_sizes(team.workspace) == QueueSizes(0, 0, 0)


def test_a_damaged_model_is_reported_and_the_rules_still_run(agent, settings, tmp_path, monkeypatch):
    # A slot remembers its failure, which must not outlive this test.
    for name, slot in vars(engines).items():
        if isinstance(slot, engines._Slot):
            monkeypatch.setattr(engines, name, engines._Slot(slot._load))
    settings.MODEL_DIR = tmp_path
    for name in engines.local_models():
        place(tmp_path / name, b"junk")
    for text in ("Deploys are on Tuesday", "Deploys are on Thursday"):
        agent.remember(text)

    assert json.loads(run("scan", "--json")) == {"models": False, "judged_pairs": 0, "open_proposals": 1}

    assert (engine_status().searches_by_meaning, "Cannot load" in engine_status().error) == (False, True)
    assert len(agent.recall("deploys")) == 2
