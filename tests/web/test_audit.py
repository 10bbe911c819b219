import codecs
import csv
import io
import json
import re
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
import time_machine
from django.utils import timezone

from memoryhub.accounts.tokens import create_member_token
from memoryhub.core import access, audit
from memoryhub.erasure.erasing import erase_user
from memoryhub.models import AuditEntry, AuditMention, User
from memoryhub.reports.census import take_census
from memoryhub.search.entries import rebuild_index
from memoryhub.vocabulary import Event
from memoryhub.web.audit_sentences import SENTENCES
from tests.accounts.helpers import invitation_from, join
from tests.cast import Caller, signed_in
from tests.web.pages import count_queries, press, url


@pytest.fixture
def admin(team):
    return signed_in(team.admin)


def found(client, **query):
    return [row.entry.event for row in client.get(url("audit", **query)).context["rows"]]


def add_entry(workspace, **fields):
    given = {"event": Event.POLICY_CHANGED, "actor_kind": "member", "actor_name": "noor"} | fields
    return AuditEntry.objects.create(workspace=workspace, **given)


def exported(client, label, **query):
    return b"".join(press(client.get(url("audit", **query)), label).streaming_content)


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_every_event_is_put_into_words(admin, team):
    for event in Event:
        add_entry(team.workspace, event=event, actor_name="<i>{0}%s", ids=["no uuid"])
    page = admin.get(url("audit", actor="<i>{0}%s"))
    assert len({row.sentence for row in page.context["rows"]}) == min(len(Event), 50)
    assert set(SENTENCES) == set(Event)
    assert "&lt;i&gt;{0}%s</bdi></a> changed the policy." in page.text
    assert "<i>" not in page.text


@pytest.mark.slow
def test_it_links_to_what_exists_and_shows_no_text(admin, team, conflict):
    kept, erased = conflict
    proposal = team.reviewer.proposals()[0]
    team.reviewer.decide(proposal, "reject", note="A private remark")
    team.admin.ok("DELETE", f"/memories/{erased['id']}", erase="true")
    page = admin.get(url("audit"))
    links = {subject.url for row in page.context["rows"] for subject in row.subjects} - {""}
    assert {url("memory", kept["id"]), url("card", proposal["id"]), url("token", team.agent.actor.token_id)} <= links
    assert url("memory", erased["id"]) not in links
    assert {admin.get(link).status_code for link in links} <= {200, 409}
    assert "Deploys" not in page.text
    assert "private remark" not in page.text


def test_it_names_people_who_have_gone(admin, team, owner):
    admin.post(url("remove_member", team.workspace.memberships.get(role="viewer").id))
    audit.record(access.COMMAND_LINE, Event.PASSWORD_RESET, ids=["noor"])

    def handles(event):
        rows = signed_in(owner).get(url("audit", event=event)).context["rows"]
        return [[subject.label for subject in row.subjects] for row in rows]

    assert handles(Event.MEMBER_REMOVED) == [["harbour-viewer", "Viewer"]]
    assert handles(Event.MEMBER_ADDED)[0] == ["harbour-admin", "Admin"]
    assert handles(Event.PASSWORD_RESET) == [["noor"]]


@pytest.mark.slow
def test_filters_combine(admin, agent, reviewer):
    memory = agent.remember("The ferry leaves at six")
    reviewer.edit(memory, text="The ferry leaves at seven")
    agent.remember("The bakery shuts on Monday")
    assert found(admin, actor="scribe") == ["memory.created"] * 2
    assert found(admin, id=memory["id"]) == ["memory.edited", "memory.created"]
    assert found(admin, id=memory["id"], event="memory.edited") == ["memory.edited"]
    assert found(admin, actor="scribe", event="memory.edited") == []


def test_the_days_are_the_viewers(admin, team):
    User.objects.update(time_zone="Asia/Taipei")
    add_entry(team.workspace, created_at=datetime(2024, 3, 4, 16, tzinfo=UTC))
    assert found(admin, last="2024-03-04") == []
    assert found(admin, first="2024-03-05", last="2024-03-05") == ["policy.changed"]


def test_an_id_is_found_before_and_after_a_census_and_a_restore(admin, team, outsiders):
    sought, long_ago = uuid4(), timezone.now() - timedelta(days=2)
    for each in (team, outsiders):
        add_entry(each.workspace, ids=[str(sought), "no uuid"], created_at=long_ago)
        take_census(each.workspace)
    assert AuditMention.objects.filter(subject_id=sought).count() == 2
    add_entry(team.workspace, ids=[str(sought)])
    assert len(found(admin, id=sought)) == 2
    # What a restore does: it brings old entries, and a new epoch.
    add_entry(team.workspace, ids=[str(sought)], created_at=long_ago)
    rebuild_index(team.workspace)
    assert len(found(admin, id=sought)) == 3
    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        take_census(team.workspace)
    assert len(found(admin, id=sought)) == 3


def test_pages_skip_and_repeat_nothing(owner, team, monkeypatch):
    monkeypatch.setattr("memoryhub.web.audit.PAGE_SIZE", 2)
    moment, browser = timezone.now(), signed_in(owner)
    made = [add_entry(workspace, created_at=moment) for workspace in (team.workspace, None, None, team.workspace, None)]
    seen, query = [], {"actor": "noor"}
    for _ in range(3):
        page = browser.get(url("audit", **query)).context["page"]
        seen, query["cursor"] = seen + page.items, page.next
    assert (seen, page.next) == (made[::-1], None)


def test_only_the_owner_sees_the_installation(admin, owner, outsiders):
    audit.record(access.SCHEDULE, Event.BACKUP_CREATED)
    add_entry(outsiders.workspace, event=Event.BACKUP_CREATED)
    assert found(admin, event="backup.created") == []
    assert found(signed_in(owner), event="backup.created") == ["backup.created"]
    assert b"backup.created" not in exported(admin, "Export CSV")
    assert exported(signed_in(owner), "Export CSV").count(b"backup.created") == 1


@pytest.mark.parametrize(
    "query",
    [
        {"id": "abc"},
        {"event": "nothing"},
        {"actor": "a\0"},
        {"last": "9999-12-31"},
        {"first": "2024-03-05", "last": "2024-03-04"},
        {"cursor": uuid4()},
    ],
)
def test_bad_filters_are_refused(admin, query):
    assert admin.get(url("audit", **query)).status_code == 422


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\uff1d1"])
def test_csv_cells_stay_text(admin, team, name):
    add_entry(team.workspace, actor_name=name)
    (row,) = csv_rows(exported(admin, "Export CSV", event="policy.changed"))
    assert row["actor_name"] == f"'{name}"


def test_csv_suits_excel(admin, team):
    entry = add_entry(team.workspace, actor_name='美玲, "小雨"', ids=[str(uuid4()) for _ in range(1000)])
    content = exported(admin, "Export CSV", event="policy.changed")
    rows = csv_rows(content)
    assert content.startswith(codecs.BOM_UTF8)
    assert {(row["id"], row["actor_name"]) for row in rows} == {(str(entry.id), entry.actor_name)}
    assert max(len(row["ids"]) for row in rows) <= 32767
    assert [one for row in rows for one in row["ids"].split()] == entry.ids


def test_an_export_holds_every_match_and_is_audited(admin, team, monkeypatch):
    monkeypatch.setattr("memoryhub.reports.audit_log.EXPORT_CHUNK", 2)
    made = [add_entry(team.workspace, actor_name="=noor") for _ in range(5)]
    lines = [json.loads(line) for line in exported(admin, "Export JSON Lines", actor="=noor").splitlines()]
    assert [(line["id"], line["actor_name"]) for line in lines] == [(str(one.id), "=noor") for one in made[::-1]]
    assert found(admin, actor=team.admin.actor.name) == ["audit.exported"]


def test_reading_it_takes_no_power_to_change_anything(team, agent):
    agent.remember("The ferry leaves at six")
    viewer, operator = signed_in(team.viewer), access.operator_of(team.workspace)
    read_only = Caller(create_member_token("harbour-admin", "admin", actor=operator, read_only=True))
    assert found(viewer) == found(signed_in(team.admin))
    assert team.viewer.ok("GET", "/audit") == read_only.ok("GET", "/audit") == team.admin.ok("GET", "/audit")
    assert b"memory.created" in exported(viewer, "Export CSV")
    page = viewer.get(url("audit"))
    links = {subject.url for row in page.context["rows"] for subject in row.subjects} - {""}
    assert ({viewer.get(link).status_code for link in links}, "Token of" in page.text) == ({200}, False)


def test_no_agent_reads_it(team):
    agents = team.agent, team.add_agent("phone", pinned_user_id="bo"), team.add_agent("reader", read_only=True)
    assert {one.send("GET", "/audit").status_code for one in agents} == {403}


def test_an_invitation_tells_admins_who_is_invited_and_everyone_who_accepted(admin, team):
    def lines(client, **query):
        rows = client.get(url("audit", **query)).context["rows"]
        return [(re.sub("<.*?>", "", row.sentence), *(one.label for one in row.subjects)) for row in rows]

    link = invitation_from(team.admin, role="viewer", username="lin")
    key = str(team.workspace.invitations.get().id)
    assert "lin" not in str(team.viewer.ok("GET", "/audit", id=key)["items"])
    join(link, "lin")
    accepted = ("lin accepted an invitation.", "lin", "Viewer", "Invitation")
    assert lines(admin, id=key) == [accepted, ("harbour-admin made an invitation.", "lin", "Viewer", "Invitation")]
    assert lines(signed_in(team.viewer), id=key) == [accepted, ("harbour-admin made an invitation.", "Invitation")]

    kai = team.add_member("kai", "admin")
    invitation_from(kai)
    admin.post(url("remove_member", team.workspace.memberships.get(user__username="kai").id))
    ended = ("harbour-admin withdrew an invitation.", "Whoever has the link", "Reviewer", "Invitation")
    assert lines(admin, event="invitation.revoked") == [ended]


@pytest.mark.parametrize("is_indexed", [False, True])
def test_every_id_that_it_shows_is_found(admin, team, agent, is_indexed):
    agent.remember("The ferry leaves at six")
    invitation_from(team.admin)
    if is_indexed:
        with time_machine.travel(timezone.now() + timedelta(hours=1)):
            take_census(team.workspace)
    page = admin.get(url("audit"))
    ids = {subject.short_id: subject.id for row in page.context["rows"] for subject in row.subjects if subject.id}
    assert set(re.findall("<code>(.*?)</code>", page.text)) == ids.keys()
    for short, whole in ids.items():
        assert found(admin, id=f" {short.upper()} ") == found(admin, id=whole) != []
        assert team.admin.ok("GET", "/audit", id=short) == team.admin.ok("GET", "/audit", id=whole)
        assert found(admin, id=str(whole)[:8]) == []


def test_an_erasure_is_one_line(admin, team, agent):
    erased = [agent.remember(f"Ann keeps {number} bees", user_id="ann") for number in range(6)]
    erase_user("ann", actor=team.admin.actor)
    entry, erasure = AuditEntry.objects.filter(event=Event.USER_ERASED).last(), team.workspace.erasures.get()
    add_entry(team.workspace, event=entry.event, ids=entry.ids, actor_kind="system", actor_name="ledger of erasures")

    (row,) = admin.get(url("audit", event="user.erased")).context["rows"]
    assert (row.entry.actor_name, row.more) == ("harbour-admin", 0)
    assert [(one.label, one.url) for one in row.subjects] == [("Erasure", url("erasure", erasure.id))]
    assert found(admin, id=erased[5]["id"]) == ["user.erased", "memory.created"]


def test_a_download_names_its_file(team, owner):
    key, moment = uuid4(), timezone.now().isoformat()
    audit.record(access.author_of(owner), Event.BACKUP_DOWNLOADED, ids=["monday.jsonl.zst", moment, moment, key])
    (row,) = signed_in(owner).get(url("audit", id=str(key)[-8:])).context["rows"]
    assert [(one.label, one.id) for one in row.subjects] == [("monday.jsonl.zst", None), ("", key)]


def test_a_member_sees_what_was_done_to_their_own_account_alone(team):
    for name in ("harbour-viewer", "harbour-admin"):
        audit.record(access.COMMAND_LINE, Event.PASSWORD_RESET, ids=[name])
    (row,) = signed_in(team.viewer).get(url("audit", event=Event.PASSWORD_RESET)).context["rows"]
    assert row.entry.ids == ["harbour-viewer"]


def test_the_api_filters_and_pages(team, agent, outsiders):
    first, second = agent.remember("The ferry leaves at six"), agent.remember("The bakery shuts on Monday")
    outsiders.agent.remember("The tide turns at noon")
    page = team.admin.ok("GET", "/audit", actor="scribe", event="memory.created", limit=1)
    rest = team.admin.ok("GET", "/audit", actor="scribe", cursor=page["next"])
    assert [entry["ids"] for entry in page["items"] + rest["items"]] == [[second["id"]], [first["id"]]]
    assert page["items"][0]["token_id"] == str(agent.actor.token_id)
    assert team.admin.ok("GET", "/audit", id=first["id"])["items"] == rest["items"]
    assert team.admin.ok("GET", "/audit", since=page["items"][0]["created_at"])["items"] == page["items"]
    assert team.admin.send("GET", "/audit", before="soon").status_code == 422


@pytest.mark.parametrize("memories", [1, 4])
def test_it_takes_a_fixed_number_of_queries(admin, agent, memories):
    for number in range(memories):
        agent.remember(f"Berth {number} is free")
    assert count_queries(admin, url("audit")) == 17
