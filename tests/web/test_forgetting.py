import pytest

from memoryhub.backups.downloads import download_backup
from memoryhub.core.access import COMMAND_LINE
from memoryhub.models import BackupPlan, Erasure
from tests.backups.helpers import back_up
from tests.cast import signed_in
from tests.erasure.helpers import archive, run_backup_jobs, tables_holding, turns_of
from tests.web.pages import buttons, press, url


@pytest.fixture
def admin(team):
    return signed_in(team.admin)


def test_the_source_turns_are_offered_and_only_the_ticked_ones_go(admin, agent):
    talk = archive(agent, "Good morning", "My quokka is called Pim", "Pim is a fine name for a quokka")
    memory = agent.remember("Bo's quokka is called Pim", conversation_id=talk["id"])
    question = admin.get(url("erase_memory", memory["id"]))
    ((_conversation, offered),) = question.context["cited"]
    assert [turn.position for turn in offered] == [1, 2]

    press(question, "Erase for good", source=offered[0].id)

    assert turns_of(agent, talk) == ["Good morning", "", "Pim is a fine name for a quokka"]
    assert admin.get(url("conversation", talk["id"])).text.count("Turn this into a memory") == 2


def test_a_conversation_that_the_memory_does_not_cite_cannot_be_slipped_in(admin, agent):
    cited, other = archive(agent, "Quokka here"), archive(agent, "Good morning")
    memory = agent.remember("Bo has a pet", conversation_id=cited["id"])

    press(admin.get(url("erase_memory", memory["id"])), "Erase for good", source=[cited["id"], other["id"]])

    assert (tables_holding("quokka"), turns_of(agent, other)) == ([], ["Good morning"])


@pytest.mark.slow
def test_a_user_is_erased_after_a_preview_that_still_holds(admin, browser, agent):
    agent.remember("Likes tea", user_id="quokka")
    assert browser.post(url("erase_user"), {"user_id": "quokka"}).status_code == 403
    assert "Erase for good" not in buttons(press(admin.get(url("erasures")), "Preview", user_id="Quokka"))
    preview = press(admin.get(url("erasures")), "Preview", user_id="quokka")
    assert "Likes tea" in preview.text
    agent.remember("Likes jam", user_id="quokka")

    again = press(preview, "Erase for good")
    assert (again.status_code, "2 memories" in again.text) == (409, True)
    done = press(again, "Erase for good")

    assert ("No backup of this installation holds a copy" in done.text, tables_holding("quokka")) == (True, [])
    assert "A whole user" in admin.get(url("erasures")).text


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_page_follows_the_rewrite_and_names_a_download(admin, agent, owner):
    memory = agent.remember("Quokka has a cat")
    backup = back_up()
    BackupPlan.objects.update(encryption="off")
    download_backup(backup.id, author=COMMAND_LINE).file.close()

    done = press(admin.get(url("erase_memory", memory["id"])), "Erase for good")

    assert ("1 backup may still hold a copy" in done.text, "every 2s" in done.text) == (True, True)
    run_backup_jobs()
    later = admin.get(done.wsgi_request.path)
    assert ("No backup of this installation holds a copy" in later.text, "every 2s" in later.text) == (True, False)
    assert (backup.file_name in later.text, "Download the ledger" in later.text) == (True, False)
    assert "Download the ledger" in signed_in(owner).get(done.wsgi_request.path).text


def test_a_name_is_searched_for_and_only_the_ticked_mention_goes(admin, agent):
    agent.remember("Likes tea", user_id="u-1042")
    ticked, left = agent.remember("Quokka runs the shop"), agent.remember("美玲認識陳大文", user_id="bo")
    preview = press(admin.get(url("erasures")), "Preview", user_id="u-1042 ")
    assert "None were found" in preview.text

    found = press(preview, "Search", names="quokka\uff0c陈大文")
    assert (ticked["text"] in found.text, left["text"] in found.text, Erasure.objects.count()) == (True, True, 0)
    press(found, "Erase for good", mention=ticked["id"])

    assert (tables_holding("quokka"), agent.read(left)["text"]) == ([], left["text"])


def test_a_form_that_is_sent_twice_leads_to_the_same_erasure(admin, agent):
    agent.remember("Likes tea", user_id="bo")
    forms = [
        admin.get(url("erase_memory", agent.remember("Ann has a cat")["id"])),
        admin.get(url("erase_conversation", archive(agent, "Hello")["id"])),
        press(admin.get(url("erasures")), "Preview", user_id="bo"),
    ]

    for form in forms:
        assert press(form, "Erase for good").redirect_chain == press(form, "Erase for good").redirect_chain
    assert Erasure.objects.count() == 3


def test_a_deleted_memory_says_how_long_it_stays_in_the_trash(reviewer, agent, time_machine):
    time_machine.move_to("2027-03-01T09:00:00Z")
    browser = signed_in(reviewer)
    memory = agent.remember("Ann has a cat")
    agent.ok("DELETE", f"/memories/{memory['id']}")

    assert 'in the trash until <time datetime="2027-03-31T09:00' in browser.get(url("memory", memory["id"])).text
    assert "restored for 30 days" in browser.get(url("memories", status="deleted")).text
