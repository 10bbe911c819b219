from uuid import uuid4

import pytest
from django.db import OperationalError
from django.test import Client
from django.urls import reverse

from memoryhub.web.memories import browsing
from tests.cast import signed_in
from tests.web.pages import HTMX, url


def test_an_outsider_finds_nothing(team, outsiders, conflict):
    outsider = signed_in(outsiders.admin)
    for name in ("inbox", "queue", "pulse", "decided", "memories", "add_memory"):
        assert outsider.get(url(name)).status_code == 404
    for name, ours in (("memory", conflict[0]), ("card", team.admin.proposals()[0])):
        assert outsider.get(reverse(name, args=["elsewhere", ours["id"]])).status_code == 404


def test_unknown_addresses_are_not_found(browser):
    for address in ("/nowhere", "/w/a%00b/inbox/", url("card", uuid4()), url("memory", uuid4())):
        page = browser.get(address)
        assert (page.status_code, "Not found" in page.text) == (404, True)


def test_a_bad_query_names_its_field(browser):
    page = browser.get(url("audit", cursor="x"))
    assert (page.status_code, "cursor: " in page.text) == (422, True)


def test_under_htmx_a_refusal_is_a_toast_that_swaps_nothing_else(browser):
    response = browser.get(url("card", uuid4()), headers=HTMX)
    assert (response.status_code, response["HX-Reswap"]) == (404, "none")
    assert "No such proposal." in response.text


def test_a_form_without_its_token_is_explained(db):
    page = Client(enforce_csrf_checks=True).post(reverse("sign_in"))
    assert page.status_code == 403
    assert "form has expired" in page.text


def test_an_unknown_host_names_the_setting(client):
    page = client.get("/", headers={"Host": "other.example"})
    assert page.status_code == 400
    assert "MEMORYHUB_URL" in page.text


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (ZeroDivisionError, 500)])
def test_a_failure_gets_a_page_of_its_own(browser, monkeypatch, error, status):
    def fail(*arguments, **options):
        raise error("an inner detail")

    monkeypatch.setattr(browsing, "matching_memories", fail)
    browser.raise_request_exception = False
    page = browser.get(url("memories"))
    assert page.status_code == status
    assert "Try again" in page.text
    assert "an inner detail" not in page.text


def test_opening_a_forms_address_is_explained(browser):
    for address in (reverse("sign_out"), url("invite")):
        page = browser.get(address)
        assert (page.status_code, "POST" in page["Allow"], "only receives a form" in page.text) == (405, True, True)


def test_a_page_with_a_form_takes_no_other_method(browser):
    for address in (url("add_memory"), url("merge_memories"), reverse("account"), reverse("forgotten_password")):
        page = browser.delete(address)
        assert (page.status_code, page["Allow"]) == (405, "GET, HEAD, POST")


def test_a_form_that_arrives_without_fields_is_refused(browser):
    assert browser.post(url("add_memory")).status_code == 422


def test_every_answer_carries_the_policy_and_only_static_files_may_be_stored(browser):
    for address in (url("inbox"), "/nowhere", "/sign-in/", "/api/v1/docs", "/healthz", "/static/memoryhub/base.css"):
        response = browser.get(address)
        policy = response["Content-Security-Policy"]
        assert {"default-src 'none'", "frame-ancestors 'none'", "base-uri 'none'"} <= set(policy.split("; "))
        assert ("unsafe" in policy, response["Referrer-Policy"]) == (False, "same-origin")
        assert ("no-store" in response["Cache-Control"]) != address.startswith("/static/")
