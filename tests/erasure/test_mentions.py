import pytest

from memoryhub.erasure.ledger import ledger_path, read_ledger
from memoryhub.language.phrases import Phrases
from memoryhub.models import Memory
from tests.erasure.helpers import archive, erase, tables_holding, turns_of


def of_memory(team, memory):
    return team.admin.ok("GET", f"/memories/{memory['id']}/erasure")


def of_user(team, **fields):
    return team.admin.ok("POST", "/erasures/preview", {"user_id": "u-1042", **fields})


def ids_in(preview):
    return {mention["id"] for mention in preview["mentions"]}


@pytest.mark.parametrize(
    ("phrase", "text", "place"),
    [
        ("Ann", "Ask ann's team", 4),
        ("Ann", "Planning the annual fair", None),
        ("Ann", "請問Ann在嗎", 2),
        ("Ann Lee", "By \uff21\uff2e\uff2e\n  Lee.", 3),
        ("Zoë", "With Zoe", 5),
        ("u-1042", "See u-10425", None),
        ("ann@example.com", "Mail <Ann@example.com>", 6),
        ("Tea is at 4 pm.", "Yes, tea is at 4PM today", 5),
        ("陳美玲", "请找 陈 美玲。", 3),
        ("陈美玲", "陳美麗", None),
        ("?!", "What?!", None),
    ],
)
def test_a_phrase_is_found_as_whole_words(phrase, text, place):
    assert Phrases([phrase]).find_in(text) == place


def test_a_memorys_words_are_found_wherever_another_holds_them(team, agent, outsiders):
    words = "Quokka lives on Quince Lane"
    memory = agent.remember(words, user_id="ann")
    agent.edit(memory, text="Quokka has moved")
    edited = agent.remember(words, user_id="bo")
    agent.edit(edited, text="Bo likes tea")
    holders = [
        edited,
        agent.remember(f"{'Far ahead of it. ' * 40}Is it true that QUOKKA  has moved? Yes."),
        agent.remember("Send a card", metadata={"why": [words]}),
        agent.remember("Send flowers", basis=words),
    ]
    agent.remember("Quokka lives on Quay Street")
    outsiders.agent.remember(words)

    preview = of_memory(team, memory)

    assert (ids_in(preview), preview["more_mentions"]) == ({one["id"] for one in holders}, False)
    assert all("quokka" in mention["excerpt"].lower() for mention in preview["mentions"])


def test_only_the_chosen_mentions_go_and_in_the_same_erasure(team, agent):
    memory, chosen, left = (agent.remember("Quokka has a cat", user_id=user) for user in ("ann", "bo", "cy"))

    for _time in range(2):
        erase(team, memory, mentions=chosen["id"])

    (entry,) = read_ledger(ledger_path())
    assert set(map(str, entry.targets.memories)) == {memory["id"], chosen["id"]}
    assert [str(one.id) for one in Memory.objects.exclude(text="")] == [left["id"]]


def test_a_mention_names_what_was_merged_with_it(team, agent, reviewer):
    kept, merged = agent.remember("Ingrid leads the design team."), agent.remember("Ingrid now leads the design team.")
    reviewer.decide(team.scan()[0], "approve", keep=kept["id"])

    (mention,) = of_user(team, names=["Ingrid"])["mentions"]

    assert {mention["id"], *mention["kin_ids"]} == {kept["id"], merged["id"]}


def test_a_person_is_found_by_id_and_by_the_name_that_they_speak_under(team, agent):
    turns = [{"speaker": "Quokka", "text": "Hello"}, {"speaker": "Assistant", "text": "Hello, Quokka"}]
    agent.ok("POST", "/conversations", {"turns": turns, "user_id": "u-1042"})
    agent.remember("Quokka likes tea", user_id="u-1042")
    agent.remember("Bo's sister is Quokka", user_id="bo")
    agent.remember("Ticket 7 is from U-1042")
    agent.signal(agent.remember("Deploys are on Tuesday"), "helped", note="Quokka asked")
    talk = archive(agent, "Good morning", "I met Quokka", user_id="bo")
    archive(agent, "Good night", title="About Quokka")

    preview = of_user(team)

    assert preview["names"] == ["Quokka"]
    assert sorted(one["kind"] for one in preview["mentions"]) == ["conversation", "memory", "memory", "signal", "turn"]
    team.admin.ok("POST", "/erasures", {"user_id": "u-1042", "mentions": sorted(ids_in(preview))})
    assert (tables_holding("quokka"), tables_holding("u-1042"), turns_of(agent, talk)) == ([], [], ["Good morning", ""])
    assert b"quokka" not in ledger_path().read_bytes().lower()


def test_mentions_beyond_the_limit_are_announced_and_offered_afterwards(team, agent, monkeypatch):
    monkeypatch.setattr("memoryhub.erasure.mentions.MOST_MENTIONS", 2)
    agent.remember("Likes tea", user_id="u-1042")
    for user in ("bo", "cy", "di"):
        agent.remember("Knows Quokka", user_id=user)

    for has_more in (True, False):
        preview = of_user(team, names=["Quokka"])
        assert preview["more_mentions"] == has_more
        team.admin.ok("POST", "/erasures", {"user_id": "u-1042", "mentions": sorted(ids_in(preview))})

    assert tables_holding("quokka") == []


def test_another_workspaces_memory_is_no_mention(team, agent, outsiders):
    memory, theirs = agent.remember("Quokka has a cat"), outsiders.agent.remember("Quokka has a cat")

    answer = team.admin.send("DELETE", f"/memories/{memory['id']}", erase="true", mentions=theirs["id"])

    assert (answer.status_code, Memory.objects.filter(text="").count()) == (404, 0)
