"""Every sort of card has one of four names, and a key does the same to its memories on each."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memoryhub.models import Memory, Proposal
from memoryhub.models.categories import BY_KIND, Category, in_category
from memoryhub.review.kinds import handler_for
from memoryhub.vocabulary import ProposalKind
from tests.web.pages import Forms, press, url

pytestmark = pytest.mark.slow

LONG_AGO = "2020-03-02T00:00:00Z"


def held_write(team):
    team.agent.remember("Lock the door", kind="lesson")


def question(team):
    team.agent.remember("Which day is 03/04?", kind="question", question={"readings": ["3 April", "4 March"]})


def conflict(team):
    team.agent.remember("Deploys are on Tuesday")
    team.agent.remember("Deploys are on Thursday")


def held_edit(team):
    team.agent.edit(team.reviewer.remember("The discount is 10 percent"), text="The discount is 90 percent")


def challenge(team):
    team.agent.signal(team.reviewer.remember("The ferry leaves at six", source="confirmed"), "contradicted")


def promotion(team):
    memory = team.agent.remember("I reassure people first")
    for week in range(5):
        team.agent.signal(memory, "reflected", source_ref=f"journal/{week}")


def duplicate(team):
    team.agent.remember("Ann likes green tea")
    team.agent.remember("Ann now likes green tea")


def held_deletion(team):
    team.agent.ok("DELETE", f"/memories/{team.reviewer.remember('The bakery shuts on Monday')['id']}")


def noise(team):
    team.agent.remember("ok thanks")


def time_bound(team):
    team.agent.remember("The lift is closed this week only", observed_at=LONG_AGO)


def unconfirmed(team):
    team.agent.remember("Bo rows", source="tool", observed_at=LONG_AGO)


def lapsing(team):
    memory = team.agent.remember("The beta is open", expires_at=str(timezone.now().date() + timedelta(days=3)))
    team.agent.signal(memory, "helped")


def over_budget(team):
    team.set_policy(memory_budget=1)
    for text in ("Bo rows", "Cy sings"):
        team.agent.remember(text, source="stated")


CARDS = [
    (held_write, "new", "AD"),
    (question, "new", "12A"),
    (conflict, "changed", "12AN"),
    (held_edit, "changed", "12"),
    (challenge, "changed", "AD"),
    (promotion, "changed", "12"),
    (duplicate, "duplicate", "12A"),
    (held_deletion, "cleanup", "AD"),
    (noise, "cleanup", "AD"),
    (time_bound, "cleanup", "AD"),
    (unconfirmed, "cleanup", "AD"),
    (lapsing, "cleanup", "AD"),
    (over_budget, "cleanup", "AD"),
]


def card_of(browser, team, make):
    make(team)
    team.scan(grace=False)
    return browser.get(url("inbox"))


def deciding_keys(page):
    keyed = ((one.attributes.get("aria-keyshortcuts", ""), one) for one in Forms(page).buttons)
    return {key: one.label for key, one in keyed if len(key) == 1 and one.form.get("id") == "decision"}


def are_here_to_stay(proposal):
    return {
        one.status == "active" and not one.expires_at
        for one in Memory.objects.filter(proposal_items__proposal=proposal)
    }


def test_every_kind_has_a_category():
    assert set(BY_KIND) == set(ProposalKind)


@pytest.mark.parametrize(("make", "category", "keys"), CARDS)
def test_a_card_has_one_of_four_names_and_a_keeps_and_d_drops(browser, team, make, category, keys):
    page = card_of(browser, team, make)
    proposal, labels = page.context["card"].proposal, deciding_keys(page)
    name = f'kind-{category}">{Category(category).label}<'

    assert (page.text.count(name), "".join(sorted(labels))) == (2, keys)
    assert [one for one in Category if Proposal.objects.filter(in_category(one), pk=proposal.pk)] == [category]
    assert name in browser.post(url("bulk"), {"action": "reject", "all": "1"}).text
    for key in sorted({"A", "D"} & labels.keys()):
        decided = press(page, labels[key])
        assert are_here_to_stay(proposal) == {key == "A"}
        assert name in browser.get(url("decided")).text
        page = press(decided, "Undo")


@pytest.mark.parametrize(
    ("make", "label"),
    [(held_write, "Keep it"), (challenge, "Keep it"), (held_edit, "Make the change"), (duplicate, "Keep this one")],
)
def test_an_edit_counts_for_the_button_that_keeps_it(browser, team, make, label):
    page = card_of(browser, team, make)
    memory = page.context["card"].sides[0].memory
    press(page, label, **{f"wording-{memory.id}": "In my own words"})
    assert team.agent.recall("own words") == ["In my own words"]


@pytest.mark.parametrize(
    ("make", "label"),
    [(conflict, "Keep both"), (conflict, "Not a conflict"), (duplicate, "Keep both"), (question, "Keep it open")],
)
def test_a_button_that_cannot_save_an_edit_does_not_lose_it(browser, team, make, label):
    page = card_of(browser, team, make)
    box = "text" if make is question else f"wording-{page.context['card'].sides[0].memory.id}"
    refused = press(page, label, **{box: "In my own words"})
    assert (refused.status_code, "In my own words</textarea>" in refused.text) == (422, True)
    assert len(team.reviewer.proposals()) == 1


def test_a_plain_change_comes_before_a_doubt(browser, team):
    team.agent.signal(team.agent.remember("The ferry leaves at six"), "misled")
    page = card_of(browser, team, conflict)
    assert [row.proposal.kind for row in page.context["rows"]] == ["conflict", "challenge"]


def test_a_refused_undo_says_why_in_place_and_links_the_memory(browser, team):
    page = card_of(browser, team, held_write)
    memory = page.context["card"].sides[0].memory
    decided = press(page, "Keep it")
    team.reviewer.edit(team.reviewer.read({"id": memory.id}), text="Bolt the door")
    refused = press(decided, "Undo")
    assert f'a later change to a memory. <a href="{url("memory", memory.id)}">' in refused.text
    assert refused.context["card"].proposal == page.context["card"].proposal


@pytest.mark.parametrize("make", [time_bound, lapsing])
def test_an_expiry_names_the_day_that_was_given_in_any_time_zone(team, make):
    make(team)
    team.scan(grace=False)
    proposal = Proposal.objects.get()
    day = "2020-03-02" if make is time_bound else str(proposal.memories[0].expires_at.date())
    with timezone.override("America/Los_Angeles"):
        assert day in handler_for(proposal).reason(proposal)
