"""Every test here runs with both clients."""

import pytest
from django.utils import timezone

from memoryhub.client import Conflict


@pytest.fixture
def admin(client_of, team):
    return client_of(team.admin)


def test_a_proposal_is_assigned_snoozed_and_discussed(scribe, admin, reviewer):
    scribe.remember("I answer briefly", tier="identity")
    [card] = admin.proposals()
    assert admin.assign(card.id, reviewer.actor.name).assignee == reviewer.actor.name
    assert admin.assign(card.id, None).assignee is None
    assert admin.snooze(card.id, until="2999-01-01T00:00:00Z").snoozed_until.year == 2999
    assert admin.wake(card.id).snoozed_until is None
    assert [admin.comment(card.id, "Too terse?")] == list(admin.comments(card.id))


@pytest.mark.slow
def test_lines_are_approved_at_once_and_ordered(scribe, admin):
    lines = [scribe.remember(text, tier="identity").id for text in ("I answer briefly", "I cite my sources")]
    batch = admin.decide_all((card.id for card in admin.proposals()), "reject")
    assert (batch.decided, admin.batch(batch.id)) == (2, batch)
    assert admin.undo_batch(batch.id).undone == 2
    for card in list(admin.proposals()):
        admin.decide(card.id, "approve")
    assert [line.id for line in admin.order_identity("scribe", reversed(lines)).lines] == lines[::-1]


@pytest.mark.slow
def test_a_memory_is_rolled_back_and_the_workspace_rewound(scribe, admin):
    start = timezone.now()
    memory = scribe.remember("Noor likes tea")
    scribe.update(memory.id, version=1, text="Noor likes coffee")
    assert admin.roll_back(memory.id, to=1, version=2).text == "Noor likes tea"

    plan = admin.preview_rewind(start, agent="scribe")
    assert [(step.memory_id, step.effect) for step in plan.steps] == [(memory.id, "delete")]
    with pytest.raises(Conflict):
        admin.rewind(start, digest="another")
    change = admin.rewind(start, agent="scribe", digest=plan.digest)
    assert scribe.get(memory.id).status == "deleted"
    admin.undo_change(change.change_id)
    assert scribe.get(memory.id).status == "active"


def test_the_policy_changes_field_by_field(admin):
    admin.update_policy(grace_days=2)
    changed = admin.update_policy(sensitivity={"merge": "high"})
    assert (changed.grace_days, changed.sensitivity, admin.policy()) == (2, {"merge": "high"}, changed)


def test_erasures_are_previewed_listed_and_audited(scribe, admin):
    talk = scribe.archive([{"speaker": "noor", "text": "I live on Quince Lane"}], user_id="noor")
    memory = scribe.remember("Noor lives on Quince Lane", conversation_id=talk.id)
    reach = admin.preview_erasure(memory.id)
    assert (reach.memory_ids, reach.turn_ids) == ([memory.id], [turn.id for turn in scribe.turns(talk.id)])
    quotes = [scribe.remember(f"{who} says Noor lives on Quince Lane").id for who in ("Bo", "Cy", "Di")]
    assert {mention.id for mention in admin.preview_erasure(memory.id).mentions} == set(quotes)
    admin.forget(memory.id, erase=True, sources=True, mentions=quotes[:2])

    (mention,) = admin.preview_user_erasure("noor").mentions
    last = admin.erase_user("noor", mentions=[mention.id])
    assert (mention.id, last.counts["memories"]) == (quotes[2], 1)
    newest, oldest = admin.erasures()
    assert (newest, oldest.counts["turns"]) == (last, 1)
    assert [entry.actor_name for entry in admin.audit(id=memory.id, actor="scribe")] == ["scribe"]
