from datetime import timedelta

import pytest
from django.utils import timezone

from memoryhub.accounts.workspaces import rename_workspace
from memoryhub.backups.alarms import backup_alarms
from memoryhub.core.access import operator_of
from memoryhub.demo import fill_demo, story
from memoryhub.models import AuditEntry, Decision, Memory, RecallTally, User, Version
from memoryhub.review.inbox import InboxFilter, waiting
from memoryhub.vocabulary import ProposalKind
from tests.cast import Caller

pytestmark = pytest.mark.slow


def days_ago(moment):
    return round((timezone.now() - moment) / timedelta(days=1))


def test_the_demo_is_told_once_in_its_own_workspace_and_opens_on_a_change_of_fact(team):
    visitor = Caller(fill_demo())
    count = Memory.objects.count()
    fill_demo()

    assert {card["kind"] for card in visitor.proposals()} == set(ProposalKind) - {"demote", "removal", "retention"}
    assert (Memory.objects.count(), team.workspace.memories.count()) == (count, 0)
    first, second = waiting(visitor.actor, InboxFilter()).order_by("-urgency")[:2]
    assert [memory.text for memory in first.memories] == ["Deploys are on Tuesday.", "Deploys are on Thursday."]
    assert first.urgency > second.urgency
    memories = visitor.ok("GET", "/memories", limit=200)["items"]
    assert len({(memory["trust"] >= 0.5, memory["importance"] >= 0.5) for memory in memories}) == 4


def test_every_record_of_the_demo_tells_the_same_history(team):
    fill_demo()

    logged = {(one, days_ago(entry.created_at)) for entry in AuditEntry.objects.all() for one in entry.ids}
    assert {(str(one.memory_id), days_ago(one.created_at)) for one in Version.objects.all()} <= logged
    decided = sorted(line.decided[0] for line in story.LINES if line.decided)
    assert sorted(days_ago(one.created_at) for one in Decision.objects.all()) == decided
    assert sorted(days_ago(one.proposal.closed_at) for one in Decision.objects.all()) == decided
    assert all(tally.day == tally.first_at.date() for tally in RecallTally.objects.all())
    for line in story.LINES:
        first = Version.objects.get(number=1, text=line.text)
        assert days_ago(first.observed_at) == line.days_ago
        assert days_ago(first.created_at) == days_ago(first.memory.created_at) == min(line.days_ago, story.FIRST_DAY)
        assert {days_ago(signal.at) for signal in first.memory.signals.all()} >= set(line.signals)
    assert days_ago(team.workspace.audit_entries.earliest("created_at").created_at) == 0
    assert backup_alarms(User.objects.create_user("newcomer")) == []


def test_a_workspace_that_took_the_demos_name_keeps_its_dates_and_gains_no_story(team):
    rename_workspace(story.WORKSPACE, actor=operator_of(team.workspace))

    fill_demo()

    assert {days_ago(entry.created_at) for entry in AuditEntry.objects.all()} == {0}
    assert not Memory.objects.exists()
