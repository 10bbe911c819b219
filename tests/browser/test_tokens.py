import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.browser

RUNNERS = {"curl": ["sh"], "python": [sys.executable], "javascript": ["node", "--input-type=module"]}


def test_the_copied_snippets_work(page, expect):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Agents", exact=True).click()
    page.get_by_role("link", name="Access tokens").click()
    for language, command in RUNNERS.items():
        if language == "javascript" and not shutil.which("node"):
            continue
        # With a user of its own, each snippet can recall only what it stored itself.
        page.get_by_label("Agent's name").fill(language)
        page.get_by_label("Pin to a user_id").fill(f"user-of-{language}")
        page.get_by_role("button", name="Create token").click()
        block = page.locator(".copyable", has=page.locator(f"#{language}"))
        block.get_by_role("button", name="Copy").click()
        expect(block.get_by_role("status")).to_have_text("Copied")
        snippet = page.evaluate("navigator.clipboard.readText()")
        direct = os.environ | {"no_proxy": "*"}
        ran = subprocess.run(command, input=snippet, env=direct, capture_output=True, text=True, timeout=60, check=True)
        assert "score" in ran.stdout
        assert f"user-of-{language}" in ran.stdout
        page.reload()
        expect(page.get_by_role("alert").filter(has_text="already been made")).to_be_visible()
