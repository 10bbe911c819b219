"""Restoring a file that is uploaded, on the Backups page and from the first-run link."""

import io
from datetime import timedelta

import pyrage
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from memoryhub.accounts.workspaces import create_owner, issue_setup_secret
from memoryhub.backups.copying import choose_folder, copy_ledger
from memoryhub.backups.file import write_with_ledger
from memoryhub.backups.keys import current_key, has_saved_key
from memoryhub.core.access import COMMAND_LINE
from memoryhub.erasure.erasing import erase_user
from memoryhub.erasure.ledger import ledger_path, read_ledger
from memoryhub.models import Memory, Restore, User
from memoryhub.models.restores import uploads_folder
from memoryhub.restoring.uploads import discard_stale_uploads, discard_uploads
from tests.backups.helpers import back_up
from tests.cast import PASSWORD, signed_in
from tests.restoring.helpers import move_to_new_machine
from tests.web.pages import press
from tests.web.test_restoring import after_the_job

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

KEY = pyrage.x25519.Identity.generate()


@pytest.fixture
def backup(agent):
    agent.remember("Refunds within 14 days")
    agent.remember("Ann takes oat milk", user_id="ann")
    return back_up()


@pytest.fixture
def new_machine(backup, settings, tmp_path):
    """Loses everything, and opens the first-run link's upload page."""

    def upload_page():
        move_to_new_machine(backup, settings, tmp_path, with_ledger=False)
        return Client().get(reverse("first_restore_file", args=[issue_setup_secret()]))

    return upload_page


def upload(page, content, **fields):
    files = {name: SimpleUploadedFile(name, one) if isinstance(one, bytes) else one for name, one in fields.items()}
    return press(
        page,
        "Upload and preview",
        **{"ledger": "", "key_file": ""} | files,
        file=SimpleUploadedFile("备份 <1>.age", content),
    )


def restored(page, content, **fields):
    return after_the_job(press(after_the_job(upload(page, content, **fields)), "Restore"))


def texts():
    return set(Memory.objects.exclude(text="").values_list("text", flat=True))


def staged():
    return list(uploads_folder().glob("*"))


def test_the_first_run_link_shows_the_list_only_until_the_owner_is_back(agent, new_machine):
    create_owner(issue_setup_secret(), name="olive", password=PASSWORD)
    content = back_up().path.read_bytes()
    page = new_machine()

    done = restored(page, content)

    assert (len(texts()), staged(), "Sign-in link for harbour-reviewer" in done.text) == (2, [], True)
    address, (owner, key) = done.wsgi_request.path, done.context["locked_out"].people[0]
    assert (owner.username, owner.is_superuser) == ("olive", True)
    assert Client().get(reverse("first_restore_run", args=["guess", Restore.objects.get().id])).status_code == 302
    assert upload(page, content).status_code == 404
    press(Client().get(reverse("reset_password", args=[key])), "Set password", password=PASSWORD)
    assert Client().get(address, follow=True).wsgi_request.path == reverse("sign_in")
    assert "Make a token" in signed_in(User.objects.get(username="olive")).get(address, follow=True).text


def test_a_backup_with_no_owner_leads_back_to_making_one(backup, new_machine):
    content = backup.path.read_bytes()

    done = restored(new_machine(), content)

    assert "Create the owner's account" in done.text
    assert done.client.get(done.context["setup"]).status_code == 200


@pytest.mark.parametrize("way", ["inside the file", "uploaded beside it", "in the second copy", "lost"])
def test_a_ledger_keeps_the_erased_out(team, new_machine, tmp_path_factory, way):
    if way == "in the second copy":
        choose_folder(str(tmp_path_factory.mktemp("drive")), author=COMMAND_LINE)
    backup = back_up()
    erase_user("ann", actor=team.admin.actor)
    copy_ledger()
    ledger, download = ledger_path().read_bytes(), io.BytesIO()
    write_with_ledger(backup.path, download, ledger if way == "inside the file" else b"")
    fields = {"ledger": ledger} if way == "uploaded beside it" else {}

    preview = after_the_job(upload(new_machine(), download.getvalue(), **fields))
    assert preview.context["preview"].ledger_missing == (way in ("inside the file", "lost"))
    assert not ledger_path().exists()
    after_the_job(press(preview, "Restore"))

    assert ("Ann takes oat milk" in texts(), len(read_ledger(ledger_path()))) == (way == "lost", way != "lost")


@pytest.mark.parametrize("key", [{"key": f" {KEY}\t"}, {"key_file": f"# mine\r\n{KEY}\r\n".encode("utf-16")}])
def test_the_key_opens_the_file_and_goes_on_encrypting(backup, new_machine, key):
    content = pyrage.encrypt(backup.path.read_bytes(), [KEY.to_public()])

    restored(new_machine(), content, **key)

    assert (len(texts()), str(current_key()), has_saved_key()) == (2, str(KEY), True)


def test_a_bad_upload_is_refused_on_its_form_and_leaves_nothing(owner, backup):
    page, plain = signed_in(owner).get(reverse("restore_file")), backup.path.read_bytes()
    encrypted = pyrage.encrypt(plain, [KEY.to_public()])

    for content, fields, complaint in [
        (b"", {}, "file is empty"),
        (b"text,user_id\n", {}, "not a memoryhub backup"),
        (plain[:-40], {}, "truncated"),
        (encrypted, {}, "lacks its key"),
        (encrypted, {"key": "hunter2"}, "not a whole key"),
        (encrypted, {"key": str(pyrage.x25519.Identity.generate())}, "does not open the backup"),
        (encrypted, {"key_file": plain * 100}, "too large to be a key"),
        (plain, {"ledger": plain}, "not a ledger of erasures"),
    ]:
        refused = upload(page, content, **fields)
        assert (refused.status_code, complaint in refused.text) == (422, True), complaint

    assert (staged(), Restore.objects.count()) == ([], 0)


def test_one_workspace_of_an_upload(owner, agent, backup):
    agent.remember("Stalls open at six")

    done = restored(
        signed_in(owner).get(reverse("restore_file")), backup.path.read_bytes(), kind="workspace", workspace="Harbour"
    )

    assert (len(texts()), "备份 &lt;1&gt;.age" in done.text, done.context["preview"].ledger_missing) == (2, True, False)


def test_an_upload_that_waits_goes_with_an_erasure_or_with_time(owner, backup, time_machine):
    page = signed_in(owner).get(reverse("restore_file"))
    preview = after_the_job(upload(page, backup.path.read_bytes()))
    discard_stale_uploads()
    assert len(staged()) == 1
    discard_uploads()
    assert "Upload it again" in after_the_job(press(preview, "Restore")).text

    upload(page, backup.path.read_bytes())
    time_machine.move_to(timezone.now() + timedelta(hours=5))
    discard_stale_uploads()
    assert staged() == []
