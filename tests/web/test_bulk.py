import pytest

from memoryhub.models import Memory
from tests.cast import signed_in
from tests.review.test_bulk import held
from tests.web.pages import buttons, press, url


@pytest.mark.slow
def test_all_that_match_means_those_that_were_previewed(browser, team, agent, conflict):
    held(team, 3)
    preview = browser.post(url("bulk"), {"action": "approve", "all": "1"})
    assert "Approve 3 proposals?" in preview.text
    assert "1 proposal stays in the inbox" in preview.text
    late = agent.remember("This came after the preview")

    done = press(preview, "Approve them")

    assert "3 proposals decided" in done.text
    assert [str(one.id) for one in Memory.objects.filter(status="pending")] == [late["id"]]
    browser.post(next(iter(done.context["messages"])).extra_tags)
    assert Memory.objects.filter(status="pending").count() == 4


def test_ticked_rows_and_the_filter_are_kept_apart(browser, team):
    first, *_others = held(team, 3)

    ticked = browser.post(url("bulk", user_id="u2"), {"action": "reject", "proposal": first["id"]})
    matching = browser.post(url("bulk", user_id="u2"), {"action": "reject", "all": "1"})

    assert [("Shelf 0" in page.text, "Shelf 2" in page.text) for page in (ticked, matching)] == [
        (True, False),
        (False, True),
    ]
    assert press(matching, "Reject them").redirect_chain[0][0] == url("inbox", user_id="u2")


def test_the_preview_shows_what_a_held_change_will_do(browser, team, agent):
    edited, deleted = agent.remember("The ferry leaves at six"), agent.remember("The bakery shuts on Monday")
    team.set_policy(review_everything=True)
    agent.edit(edited, text="The ferry is cancelled")
    agent.ok("DELETE", f"/memories/{deleted['id']}")

    preview = browser.post(url("bulk"), {"action": "approve", "all": "1"})

    assert [label for _proposal, label in preview.context["rows"]] == ["Make the change", "Delete it"]
    assert "The ferry <del>leaves at six</del><ins>is cancelled</ins>" in preview.text


def test_a_large_batch_shows_its_progress_and_can_be_stopped(browser, team):
    held(team, 11)

    running = press(browser.post(url("bulk"), {"action": "approve", "all": "1"}), "Approve them")

    assert "0 of 11" in running.text
    assert "Undoing" in press(running, "Stop and undo").text


def test_conflicts_alone_offer_nothing_to_approve(browser, team, conflict):
    assert "Approve them" not in buttons(browser.post(url("bulk"), {"action": "approve", "all": "1"}))
    assert signed_in(team.viewer).post(url("bulk"), {"action": "reject", "all": "1"}).status_code == 403


@pytest.mark.slow
def test_an_admin_turns_autopilot_on_beside_the_teams_record(browser, team, agent, reviewer):
    agent.remember("Ingrid leads the design team.")
    agent.remember("Ingrid now leads the design team.")
    reviewer.decide(team.scan()[0], "approve")
    page = signed_in(team.admin).get(url("autopilot"))
    assert "the team approved 1 of 1" in page.text

    press(page, "Save", merge="0.9")

    assert reviewer.ok("GET", "/policy")["autopilot"] == {"merge": 0.9}
    assert browser.post(url("autopilot"), {"merge": ""}).status_code == 403
