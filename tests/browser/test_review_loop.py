"""From one command to a decision, its undo and a proven backup. With MEMORYHUB_REDIS_URL, Celery does the work."""

import re

import pytest

pytestmark = pytest.mark.browser

PORTABLE, NO_INSTALL = "下載按鈕稱為 ZIP 可攜版", "下載按鈕稱為 ZIP 免安裝版"


def test_the_review_loop(hub, page, expect):
    def recalled():
        return [item["text"] for item in hub.api(hub.demo_token, "POST", "/recall", {"query": "下載按鈕"})["items"]]

    waiting = page.get_by_role("list", name="Waiting proposals")
    expect(waiting).to_be_visible()
    for text in (PORTABLE, NO_INSTALL):
        hub.api(hub.demo_token, "POST", "/memories", {"text": text})

    waiting.get_by_role("link", name=re.compile("免安裝版")).click()
    card = page.get_by_role("article", name="Changed proposal")
    expect(card).to_contain_text(PORTABLE)
    card.get_by_role("button", name="Keep this one").last.click()
    undo = page.get_by_role("button", name="Undo", exact=True)
    expect(undo).to_be_visible()
    assert recalled() == [NO_INSTALL]

    undo.click()
    expect(card).to_contain_text(PORTABLE)
    assert recalled() == [NO_INSTALL, PORTABLE]

    page.get_by_role("link", name="Backups", exact=True).click()
    backups = page.get_by_role("list", name="Backups")
    expect(backups).to_contain_text("Scheduled")
    expect(backups).to_contain_text("Verified")
    counted = page.get_by_role("table", name="Rows per table").first.get_by_role(
        "row", name=re.compile(r"^Memories \d")
    )
    expected, reloaded = re.findall(r"\d+", counted.inner_text())
    assert int(expected) == int(reloaded) > 0
    assert hub.fetch(hub.setup_link.removeprefix(hub.url))[0] == 404
