import pytest

from tests.cast import signed_in
from tests.web.pages import buttons, count_queries, press, url


def raise_notice(team):
    return team.workspace.notices.create(kind="drift", subject="scribe", details={"since": "2025-03-04", "share": 0.5})


@pytest.fixture
def notice(team):
    return raise_notice(team)


def test_a_notice_is_on_every_page_until_it_is_dismissed(browser, notice):
    drift = url("agent_drift", agent="scribe", since="2025-03-04").replace("&", "&amp;")
    for name in ("inbox", "memories", "map"):
        assert drift in browser.get(url(name)).text
    page = press(browser.get(url("memories", q="cat")), "Dismiss")
    assert page.wsgi_request.get_full_path() == url("memories", q="cat")
    assert drift not in page.text


def test_dismissing_stays_within_the_workspace(browser, notice):
    assert browser.post(url("dismiss_notice", notice.id), {"next": "//example.invalid/"}).url == url("workspace")


def test_viewers_cannot_dismiss_and_other_workspaces_notices_are_unseen(team, outsiders, browser, notice):
    theirs, viewer = raise_notice(outsiders), signed_in(team.viewer)
    page = viewer.get(url("agents"))
    assert (page.text.count("See its drift"), buttons(page)) == (1, ["Sign out"])
    assert viewer.post(url("dismiss_notice", notice.id)).status_code == 403
    assert browser.post(url("dismiss_notice", theirs.id)).status_code == 404


def test_more_notices_take_no_more_queries(team, browser):
    without = count_queries(browser, url("settings"))
    for _ in range(4):
        raise_notice(team)
    assert count_queries(browser, url("settings")) == without
