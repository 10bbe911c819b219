from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from memoryhub.core import access, audit
from memoryhub.models import AuditEntry, Invitation, User
from memoryhub.vocabulary import ActorKind, Event
from tests.accounts.helpers import invitation_from, is_signed_in, join, link_on, membership_of, set_role, sign_in
from tests.cast import signed_in
from tests.web.pages import press, url


def acted_before(name, workspace, kind=ActorKind.MEMBER):
    """As a restore on a new machine leaves it: history, and no account."""
    audit.record(access.Author(kind=kind, name=name), Event.PROPOSAL_DECIDED, workspace=workspace)


@pytest.mark.slow
def test_a_link_is_shown_once_and_lets_one_new_person_in(team, owner):
    link = invitation_from(team.admin, role="viewer")
    secret = link.split("/")[-2]
    assert secret not in signed_in(team.admin).get(url("members")).text
    assert secret not in str(Invitation.objects.values().get())

    assert join(link, "林美", email="lin@example.org").wsgi_request.path == url("inbox")
    assert (membership_of("林美").role, membership_of("林美").user.email) == ("viewer", "lin@example.org")
    assert is_signed_in(sign_in("林美").client)
    assert Client().get(link).status_code == 404
    entries = AuditEntry.objects.order_by("-id").values_list("event", "actor_name")[:2]
    assert list(entries) == [(Event.MEMBER_ADDED, "林美"), (Event.MEMBER_INVITED, "harbour-admin")]


def test_someone_signed_in_accepts_with_a_button(team, outsiders):
    browser = signed_in(outsiders.viewer)
    offer = browser.get(invitation_from(team.admin))
    assert browser.get(url("inbox")).status_code == 404
    assert press(offer, "Accept invitation").wsgi_request.path == url("inbox")


def test_a_member_neither_changes_role_nor_spends_the_link(team):
    link = invitation_from(team.admin, role="admin")
    signed_in(team.viewer).post(link)
    assert (membership_of("harbour-viewer").role, Client().get(link).status_code) == ("viewer", 200)


def test_a_link_expires_and_can_be_revoked(team, outsiders):
    link = invitation_from(team.admin)
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert Client().get(link).status_code == 404
    assert (
        signed_in(outsiders.admin)
        .post(f"/w/elsewhere/settings/members/invitations/{Invitation.objects.get().id}/revoke/")
        .status_code
        == 404
    )

    press(signed_in(team.admin).get(url("members")), "Revoke")
    assert "was revoked" in Client().get(link).text
    assert AuditEntry.objects.filter(event=Event.INVITATION_REVOKED).count() == 1


def test_a_link_dies_with_its_makers_role_and_stays_dead(team):
    other_admin = signed_in(team.add_member("kai", "admin"))
    link = invitation_from(team.admin)
    for role in ("reviewer", "admin"):
        set_role(other_admin, "harbour-admin", role)
        assert Client().get(link).status_code == 404


@pytest.mark.parametrize(
    "fields",
    [
        {"username": "harbour-viewer"},
        {"username": "Harbour-Viewer"},
        {"username": "Autopilot"},
        {"username": "ａｕｔｏｐｉｌｏｔ"},
        {"username": "two words"},
        {"username": "lin\0"},
        {"password": "short"},
        {"email": "nowhere"},
    ],
)
def test_a_refused_account_leaves_the_link_unused(team, fields):
    link, accounts = invitation_from(team.admin), User.objects.count()
    assert join(link, "lin", **fields).status_code == 422
    assert (User.objects.count(), Client().get(link).status_code) == (accounts, 200)


def test_a_name_from_the_history_takes_an_invitation_in_that_name(team):
    acted_before("Émile", team.workspace)
    assert "history already knows" in join(invitation_from(team.admin), "émile").text

    join(invitation_from(team.admin, username="Émile"), "ignored")
    assert membership_of("Émile").role == "reviewer"


def test_only_the_owner_gives_out_a_name_from_another_workspaces_history(team, outsiders, owner):
    acted_before("ada", outsiders.workspace)
    refused = press(signed_in(team.admin).get(url("members")), "Create invitation link", username="ada")
    assert (refused.status_code, "history outside your workspaces" in refused.text) == (422, True)
    assert join(invitation_from(owner, username="ada"), "ada").wsgi_request.path == url("inbox")


def test_nobody_gives_out_the_name_of_a_system_actor(team, owner):
    acted_before("drafting-model", team.workspace, ActorKind.SYSTEM)
    page = press(signed_in(owner).get(url("members")), "Create invitation link", username="drafting-model")
    assert "memoryhub itself acts under that name" in page.text


def test_an_invitation_in_an_existing_name_opens_no_account_and_suits_nobody_else(team, outsiders):
    link = invitation_from(team.admin, username="elsewhere-admin")
    assert "username is taken" in join(link, "elsewhere-admin").text
    assert not User.objects.get(username="elsewhere-admin").has_usable_password()
    assert signed_in(outsiders.viewer).post(link).status_code == 403
    assert signed_in(outsiders.admin).post(link).url == url("inbox")


def test_reloading_makes_no_second_link_even_once_the_first_is_used(team):
    form = signed_in(team.admin).get(url("members"))
    link = link_on(press(form, "Create invitation link"))
    again = press(form, "Create invitation link")
    assert (again.status_code, "already been made" in again.text, Invitation.objects.count()) == (409, True, 1)

    join(link, "lin")
    assert (press(form, "Create invitation link").status_code, Invitation.objects.count()) == (409, 0)
    assert link_on(press(again, "Create invitation link")) != link
