"""Wherever a held edit is listed, the list shows what it would change."""

from datetime import UTC, datetime

import pytest
from django.utils import timezone

from memoryhub.models import Memory
from memoryhub.web.changes import FieldChange, changes_between
from tests.web.pages import press, url


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ({"text": "The discount is 90 percent"}, "<del>10</del><ins>90</ins>"),
        ({"applies_when": "on leap days"}, "<ins>on leap days</ins>"),
        ({"expires_at": "2999-01-01T00:00Z"}, "2999"),
    ],
)
def test_the_list_the_bulk_preview_and_decided_show_it(browser, agent, reviewer, change, shown):
    agent.edit(reviewer.remember("The discount is 10 percent"), **change)

    listed, preview = browser.get(url("queue")), browser.post(url("bulk"), {"action": "approve", "all": "1"})
    press(preview, "Approve them")

    assert [shown in page.text for page in (listed, preview, browser.get(url("decided")))] == [True] * 3


def test_times_that_read_the_same_are_no_change_and_a_day_stays_that_day():
    at = datetime(2026, 4, 16, 9, 30, 5, tzinfo=UTC)
    before = Memory(text="Bo rows", observed_at=at).content()
    after = before | {"observed_at": at.replace(second=40), "valid_from": datetime(2026, 4, 1, tzinfo=UTC)}

    with timezone.override("America/Los_Angeles"):
        assert changes_between(before, after).fields == [FieldChange("True from", "", "2026-04-01")]
