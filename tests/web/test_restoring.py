from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from memoryhub.core.process_flags import RESTORE_JOB
from memoryhub.models import Backup, Memory, Restore
from memoryhub.restoring.runs import run_restore_job
from memoryhub.vocabulary import Lane
from memoryhub.worker.runner import run_next
from tests.backups.helpers import back_up, with_94_days
from tests.cast import signed_in
from tests.web.pages import buttons, count_queries, press

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def refunds(agent):
    return agent.remember("Refunds within 14 days")


@pytest.fixture
def backup(refunds):
    return back_up()


@pytest.fixture
def choice(owner, backup):
    return signed_in(owner).get(reverse("restore_backup", args=[backup.id]))


def after_the_job(page):
    assert "every 1s" in page.text
    assert run_next(Lane.BACKUP)
    page = page.client.get(page.wsgi_request.path)
    assert "every 1s" not in page.text
    return page


def test_only_the_owner_is_let_in(team, choice):
    admin = signed_in(team.admin)
    for address in (choice.wsgi_request.path, reverse("restore_file"), press(choice, "Preview").wsgi_request.path):
        assert (admin.get(address).status_code, admin.post(address).status_code) == (403, 403)


def test_preview_confirm_and_result(agent, refunds, choice):
    agent.remember("The shop cat is called <b>Biscuit</b>")
    agent.edit(refunds, text="Refunds within 30 days")

    preview = after_the_job(press(choice, "Preview"))
    for words in ("older than the live data", "&lt;b&gt;Biscuit", "<ins>Refunds within 14 days"):
        assert words in preview.text
    assert Memory.objects.count() == 2
    assert "Refunds" not in repr(Restore.objects.values().get())
    result = after_the_job(press(preview, "Restore"))

    assert Backup.objects.get(trigger="before_restore").file_name in result.text
    assert agent.recall("refunds Biscuit") == ["Refunds within 14 days"]
    assert press(preview, "Restore").status_code == 409


def test_the_preview_takes_no_query_for_each_sample(agent, choice):
    agent.remember("Stalls open at six")
    few = after_the_job(press(choice, "Preview"))
    agent.remember("The till closes at five")
    more = after_the_job(press(choice, "Preview"))

    assert count_queries(few.client, few.wsgi_request.path) == count_queries(more.client, more.wsgi_request.path)


def test_changes_since_the_preview_must_have_been_seen(agent, choice):
    preview = after_the_job(press(choice, "Preview"))
    agent.remember("Stalls open at six")

    warned = press(preview, "Restore")
    assert (warned.status_code, "has moved on" in warned.text) == (409, True)
    agent.remember("The till closes at five")

    assert "Restored." in after_the_job(press(warned, "Restore")).text


def test_one_memory_is_restored_and_undone(agent, refunds, choice):
    agent.edit(refunds, text="Refunds within 30 days")

    preview = after_the_job(press(choice, "Preview", kind="memory", memory=refunds["id"]))
    result = after_the_job(press(preview, "Restore"))
    assert agent.read(refunds)["text"] == "Refunds within 14 days"
    press(result, "Undo")

    assert agent.read(refunds)["text"] == "Refunds within 30 days"


@pytest.mark.parametrize(
    "typed", [{"kind": "workspace"}, {"kind": "memory", "memory": "seven"}, {"workspace": "Harbour"}, {"kind": "all"}]
)
def test_an_unclear_choice_is_never_taken_for_everything(choice, typed):
    assert (press(choice, "Preview", **typed).status_code, Restore.objects.count()) == (422, 0)


def test_a_bad_file_is_refused_by_name(backup, choice):
    with_94_days(backup.path).replace(backup.path)

    page = after_the_job(press(choice, "Preview"))

    assert "their digest does not" in page.text
    assert "Restore" not in buttons(page)


def test_another_file_than_the_previewed_one_is_refused(backup, choice):
    preview = after_the_job(press(choice, "Preview"))
    back_up().path.replace(backup.path)

    assert "replaced by another backup" in after_the_job(press(preview, "Restore")).text


def test_a_restore_that_waited_too_long_does_not_start(choice, time_machine):
    waiting = press(after_the_job(press(choice, "Preview")), "Restore")
    time_machine.move_to(timezone.now() + timedelta(hours=3))

    assert "No worker took it up in time" in after_the_job(waiting).text


def test_a_run_whose_process_died_reads_as_interrupted_and_is_not_run_again(agent, choice):
    agent.remember("Stalls open at six")
    address = press(after_the_job(press(choice, "Preview")), "Restore").wsgi_request.path
    Restore.objects.update(state=Restore.State.RESTORING)
    with RESTORE_JOB.raised():
        RESTORE_JOB.show(Restore.Stage.REPLACING)
        assert "Replacing the data" in choice.client.get(address).text

    assert "interrupted" in choice.client.get(address).text
    run_restore_job(str(Restore.objects.get().id))

    assert (Restore.objects.get().state, Memory.objects.count()) == ("failed", 2)
