import math

import pytest

from memoryhub.detect.judging import Neighbour, shortlist
from memoryhub.language import terms

STORE = [
    "Ann started playing chess to sharpen her planning",
    "Ann enjoys playing board games with her neighbours",
    "Ann has a parrot named Kiwi who whistles all day",
    "Ann bought a second-hand van for trips to the coast",
    "Ann has been restoring furniture since the age of 19",
    "Ann is saving up for a long journey through Patagonia",
    "Bo started playing the cello at an evening class",
    "Bo finds gardening calming after a day at the clinic",
    "Bo adopted a greyhound from a shelter in Turin",
    "我堂哥的老家是宜蘭",
    "我堂哥在台中上班",
    "我姑姑的老家是屏東",
]


def leads_among(store, text, *, similarity=0.55, is_older=True):
    """The texts that are shortlisted when every neighbour is as similar as every other."""
    indexed = [set(terms(one)) for one in (*store, text)]

    def rarity(term):
        count = sum(term in one for one in indexed)
        return math.log(1 + (len(indexed) - count + 0.5) / (count + 0.5))

    neighbours = [Neighbour(one, similarity, is_older) for one in store]
    return [store[lead.position] for lead in shortlist(text, neighbours, rarity)]


@pytest.mark.parametrize(
    ("correction", "corrected"),
    [
        ("Ann has never played chess", STORE[0]),
        ("Ann's parrot is called Mango", STORE[2]),
        ("Ann's van is brand new", STORE[3]),
        ("Ann took up restoring furniture at 30", STORE[4]),
        ("Bo can't stand gardening", STORE[7]),
        ("Bo got the greyhound from a shelter in Porto", STORE[8]),
        ("我堂哥是花蓮人", STORE[9]),
        ("我堂哥調到高雄工作了", STORE[10]),
    ],
)
def test_a_correction_leads_to_what_it_corrects_and_nothing_else(correction, corrected):
    assert leads_among(STORE, correction) == [corrected]


@pytest.mark.parametrize(
    "text",
    [
        "Ann is planning a surprise dinner for her parents",
        "Bo has never played poker",
        "Cy hates chess",
        "我姑姑五十歲",
    ],
)
def test_a_new_topic_has_no_leads(text):
    assert leads_among(STORE, text) == []


def test_a_close_rewording_is_a_lead():
    neighbours = [Neighbour(text, 0.92 if text is STORE[5] else 0.3, is_older=True) for text in STORE]

    leads = shortlist("Ann puts money aside to travel across Patagonia", neighbours, rarity=lambda _term: 1)

    assert [lead.position for lead in leads] == [5]


def test_a_lone_neighbour_is_judged_on_less_evidence():
    assert leads_among(["Ann is vegan"], "Ann fries bacon daily", similarity=0.3) == ["Ann is vegan"]
    assert leads_among([*STORE, "Ann is vegan"], "Ann fries bacon daily", similarity=0.3) == []


def test_a_newer_neighbour_needs_more_evidence():
    assert leads_among(STORE, "Ann's van is brand new", is_older=False) == []
    assert leads_among(STORE, "我堂哥是花蓮人", is_older=False) == [STORE[9]]


def test_a_memory_has_two_leads_at_most():
    store = [f"Bo finds gardening {how}" for how in ("calming", "good for his back", "a joy in spring and summer")]

    assert len(leads_among(STORE + store, "Bo can't stand gardening")) == 2


@pytest.mark.parametrize(
    ("store", "text"),
    [([], "Ann is vegan"), (["API port is 8443"], "API port is 9443"), (["Ann is vegan. " * 40], "Ann fries bacon")],
)
def test_the_judge_is_spared_what_the_rules_decide_and_what_it_cannot_read(store, text):
    assert leads_among(store, text) == []


@pytest.mark.parametrize(
    "template",
    [
        "Ticket {n} was closed",
        "Ann closed ticket {n}",
        "{name} likes tea",
        "Service {name} listens on {n}",
        "Service {name} port {n}",
        "The {name} job failed",
        "工单{n}已关闭",
        "服务 {name} 正常运行",
    ],
)
def test_routine_notes_have_no_leads(template):
    names = ["alpha", "beta", "gamma", "delta", "kappa", "omega"]
    *store, text = (template.format(n=n, name=name) for n, name in enumerate(names, start=8001))

    assert leads_among(store, text, similarity=0.95) == []
