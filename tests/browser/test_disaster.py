"""A machine is lost, and a new one gets everything back from a download, its key and the ledger."""

import re
import shutil

import pyrage
import pytest
import zstandard

from tests.cast import PASSWORD
from tests.hub import Hub, eventually

pytestmark = pytest.mark.browser

REFUNDS, PRIVATE = "Refunds are possible within 14 days", "Ann is allergic to hazelnuts"


@pytest.fixture
def machine(tmp_path):
    """With no models, which have no part in this."""

    def make(name):
        (tmp_path / name).mkdir()
        return Hub(tmp_path / name, MEMORYHUB_MODEL_DIR=str(tmp_path / name))

    return make


@pytest.fixture
def visit(chromium):
    """Each visitor has a browser of their own."""
    contexts, errors = [], []

    def open_page(address):
        contexts.append(chromium.new_context())
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def save(page, name, folder):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).first.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def enter(page, name, button):
    page.get_by_label("Username", exact=True).fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    click(page, button)


def come_back(page, name):
    page.locator("[type=password]").fill(PASSWORD)
    click(page, "Set password")
    enter(page, name, "Sign in")


def contents(path, key):
    packed = pyrage.decrypt(path.read_bytes(), [pyrage.x25519.Identity.from_str(key)])
    return zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).readall().decode()


def recall(hub, token, query, **fields):
    return [item["text"] for item in hub.api(token, "POST", "/recall", {"query": query, **fields})["items"]]


def test_a_lost_machine_comes_back_whole(machine, visit, expect, tmp_path):
    drive = tmp_path / "drive"
    drive.mkdir()
    with machine("old") as old:
        old_token = old.token("--agent", "scribe")
        old.token("--member", "noor", "--role", "reviewer")
        page = visit(old.serve().setup_link)
        enter(page, "olive", "Create account")
        old.api(old_token, "POST", "/memories", {"text": REFUNDS})
        old.api(old_token, "POST", "/memories", {"text": PRIVATE, "user_id": "ann"})

        click(page, "Backups", "link")
        page.get_by_label("How often").select_option(label="Every 6 hours")
        click(page, "Save plan")
        page.get_by_label("Folder for copies").fill(str(drive))
        click(page, "Save folder")
        key = page.locator("#backup-key").inner_text()
        key_file = save(page, "Save as a file", tmp_path)
        click(page, "I have saved the key")
        click(page, "Back up now")
        expect(page.locator(".backups summary").first).to_contain_text(re.compile("Verified.*Manual.*2 memories", re.S))
        download = save(page, "Download", tmp_path)
        assert PRIVATE in contents(download, key)
        eventually(lambda: any(PRIVATE in contents(copy, key) for copy in drive.glob("*.age")))

        page.goto(f"{old.url}/w/harbour/settings/")
        click(page, "Erasures", "link")
        page.get_by_label("User id").fill("ann ")
        click(page, "Preview")
        click(page, "Erase for good")
        expect(page.get_by_role("region", name="Out of reach")).to_contain_text(download.name)
        ledger = save(page, "Download the ledger", tmp_path)
        eventually(lambda: not any(PRIVATE in contents(copy, key) for copy in drive.glob("*.age")))
        assert "Traceback" not in old.output()
    shutil.rmtree(old.data)
    # Left there, it would keep Ann out even if the uploaded one were ignored.
    (drive / ledger.name).unlink()
    old_copies = set(drive.glob("*.age"))

    with machine("new") as new:
        page = visit(new.serve().setup_link)
        click(page, "Restore a backup", "link")
        page.get_by_label("Backup file").set_input_files(download)
        page.get_by_label("Ledger of erasures").set_input_files(ledger)
        click(page, "Upload and preview")
        expect(page.get_by_role("alert").first).to_contain_text("lacks its key")
        page.get_by_label("Or the key's file").set_input_files(key_file)
        click(page, "Upload and preview")
        click(page, "Restore")
        noors_link = page.get_by_label("Sign-in link for noor").input_value()
        expect(page.get_by_role("list", name="Agents that need a token")).to_contain_text("scribe")
        list_of_links = page.url
        assert page.get_by_role("link", name="Choose a password").inner_text() == "Choose a password for olive"
        click(page, "Choose a password for olive", "link")
        come_back(page, "olive")

        noor = visit(noors_link)
        come_back(noor, "noor")
        noor.goto(f"{new.url}/w/harbour/settings/members/")
        expect(noor.get_by_role("list", name="Members")).to_contain_text(re.compile("noor.*Reviewer", re.S))
        assert [noor.goto(address).status for address in (noors_link, list_of_links)] == [404, 403]

        page.goto(list_of_links)
        click(page, "Make a token", "link")
        click(page, "Create token")
        token = page.locator("#secret").inner_text().strip()
        assert recall(new, token, "refunds") == [REFUNDS]
        assert recall(new, token, "hazelnuts", user_id="ann") == []
        assert new.fetch("/api/v1/memories", Authorization=f"Bearer {old_token}")[0] == 401
        assert page.goto(f"{new.url}/w/harbour/agents/identity/?agent=scribe").ok

        click(page, "Backups", "link")
        expect(page.get_by_label("How often")).to_have_value("6")
        expect(page.locator(".backups summary").first).to_contain_text(re.compile("Verified.*1 memory", re.S))
        new_copy = eventually(lambda: max(set(drive.glob("*.age")) - old_copies, default=None))
        assert (REFUNDS in contents(new_copy, key), PRIVATE in contents(new_copy, key)) == (True, False)
        assert "Traceback" not in new.output()
