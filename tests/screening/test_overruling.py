"""False alarms, and memories that hold what would now be refused."""

import pytest

from memoryhub.memories.editing import roll_back_memory
from memoryhub.models import AuditEntry, Comment, Memory, Version
from memoryhub.review.decisions import undo_changeset
from tests.backups.helpers import back_up, restore
from tests.cast import signed_in
from tests.files.exporting.helpers import counts, exported, imported, merge
from tests.web.pages import press, url

ALARM = "The PIN code is 560001 for the Bangalore office"
OTHER = "Ann's PIN is 4821"


@pytest.fixture
def browser(reviewer):
    return signed_in(reviewer)


def overrulings():
    return list(AuditEntry.objects.filter(event="secret.overruled").values_list("actor_name", "ids"))


def overrule(page, label, **typed):
    """Is refused, and then ticks the box without typing again."""
    refused = press(page, label, **typed)
    assert (refused.status_code, overrulings()) == (422, [])
    assert "This seems to hold a password" in refused.text
    assert 'name="not_a_secret"' in refused.text
    assert press(refused, label, not_a_secret="on").status_code == 200


def stored_earlier(agent, text, **fields):
    memory = agent.remember(f"Placeholder {Memory.objects.count()}", **fields)
    Memory.objects.filter(pk=memory["id"]).update(text=text)
    Version.objects.filter(memory=memory["id"]).update(text=text)
    return memory


def test_adding(browser):
    page = browser.get(url("add_memory"))
    assert "not_a_secret" not in page.text

    overrule(page, "Save", text=ALARM)

    memory = Memory.objects.get(text=ALARM)
    assert overrulings() == [("harbour-reviewer", [str(memory.id)])]


def test_correcting(browser, agent):
    memory = agent.remember("The office is in Bangalore")
    overrule(browser.get(url("correct_memory", memory["id"])), "Save", text=ALARM)
    assert (agent.read(memory)["text"], overrulings()) == (ALARM, [("harbour-reviewer", [memory["id"]])])


def test_merging(browser, agent):
    ids = [agent.remember(text)["id"] for text in ("The office is in Bangalore", "Bangalore has our office")]
    overrule(browser.get(url("merge_memories", memory=ids)), "Merge", text=ALARM)
    assert (agent.recall("Bangalore"), len(overrulings())) == ([ALARM], 1)


def test_deciding(browser, agent, reviewer):
    line = agent.remember("I work in Bangalore", tier="identity")
    page = browser.get(url("card", reviewer.proposals()[0]["id"]))
    overrule(page, "Save and keep", **{f"wording-{line['id']}": ALARM})
    assert (agent.read(line)["text"], agent.read(line)["status"], len(overrulings())) == (ALARM, "active", 1)


def test_commenting(browser, agent, reviewer):
    agent.remember("I work in Bangalore", tier="identity")
    overrule(browser.get(url("card", reviewer.proposals()[0]["id"])), "Add comment", comment=ALARM)
    assert (Comment.objects.get().text, len(overrulings())) == (ALARM, 1)


def test_a_tick_is_audited_only_if_it_let_something_in(browser):
    page = browser.get(url("add_memory"))
    press(page, "Save", text="Ann has a cat", not_a_secret="on")
    assert press(page, "Save", text=ALARM, kind="lesson", stage="experience", not_a_secret="on").status_code == 422
    assert (Memory.objects.count(), overrulings()) == (1, [])


def test_no_token_can_overrule(team):
    for name in ("not_a_secret", "overrules_scanner"):
        assert team.admin.send("POST", "/memories", {"text": ALARM, name: True}).status_code == 422
        assert team.admin.send("POST", "/memories", {"text": ALARM}, **{name: "on"}).status_code == 422
    assert team.admin.client.post(url("add_memory"), {"text": ALARM, "not_a_secret": "on"}).status_code == 302
    assert not Memory.objects.exists()


def test_what_is_stored_takes_any_change_that_adds_no_secret(team, agent, reviewer, browser):
    memory, other = stored_earlier(agent, ALARM), agent.remember("The office is in Bangalore")

    assert reviewer.edit(memory, **agent.read(memory) | {"tags": ["post"]}).status_code == 200
    assert reviewer.edit(memory, text=f"{ALARM}, second floor").status_code == 200
    assert agent.edit(memory, text=f"{ALARM}. {OTHER}").status_code == 422
    merged = merge(team, memory, other)
    undo_changeset(merged.changeset.id, actor=reviewer.actor)
    assert reviewer.edit(memory, text="The office has moved").status_code == 200
    roll_back_memory(merged.memory.id, to=1, version=agent.read(memory)["version"], actor=reviewer.actor)

    assert ALARM in browser.get(url("memory", memory["id"])).text
    assert (agent.read(memory)["text"], overrulings()) == (ALARM, [])


def test_a_file_with_a_stored_alarm_takes_more_lines(agent):
    stored_earlier(agent, ALARM, address="notes.md", metadata={"place": 0})
    for line, status in (("Bo keeps bees", 200), (OTHER, 422)):
        pieces = [{"text": text, "metadata": {"place": place}} for place, text in enumerate([ALARM, line])]
        assert agent.send("PUT", "/memories/pieces", {"address": "notes.md", "pieces": pieces}).status_code == status


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_backup_brings_it_back_and_an_export_holds_it_for_review(team, agent, outsiders):
    memory = stored_earlier(agent, ALARM)
    assert counts(imported(outsiders, exported(team))) == {"created": 1}
    (card,) = outsiders.reviewer.proposals()
    assert card["reason"].startswith("This seems to hold a secret.")
    backup = back_up()
    agent.edit(memory, text="The office has moved")

    restore(backup.path)

    assert agent.read(memory)["text"] == ALARM
