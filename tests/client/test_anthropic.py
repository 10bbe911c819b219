import asyncio
import random

import pytest

from memoryhub.client import Client
from tests.recipes import recipes

# The SDK is no dependency of the default suite.
pytestmark = pytest.mark.processes

FILE = "/memories/ann.md"
NOTES = "# Ann\n\n- Takes the early ferry\n- Likes green tea\n"


class Claude:
    """Makes the calls that the model would."""

    def __init__(self, tool):
        self.tool = tool

    def __call__(self, command, path=FILE, **arguments):
        paths = {"old_path": path} if command == "rename" else {"path": path}
        return self.tool.call({"command": command, **paths, **arguments})

    def read(self, path=FILE):
        return "\n".join(line.split("\t", 1)[1] for line in self("view", path, view_range=[1, -1]).split("\n")[1:])

    def attempt(self, command, path=FILE, **arguments):
        from anthropic.lib.tools import ToolError

        try:
            return self(command, path, **arguments)
        except ToolError as error:
            return error


def claude_on(client, **scope):
    from memoryhub.client.anthropic import MemoryTool

    return Claude(MemoryTool(client, **scope))


@pytest.fixture
def claude(connect, agent):
    return claude_on(connect(agent))


@pytest.fixture
def person(connect, reviewer):
    return connect(reviewer)


def line(person, words):
    (memory,) = person.list(q=words)
    return memory


def test_it_answers_as_the_sdks_own_backend_does(claude, tmp_path):
    from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

    local, dice = Claude(BetaLocalFilesystemMemoryTool(str(tmp_path))), random.Random(7)
    paths = ["/memories/a.md", "/memories/A.md", "/memories/d/笔记 1.md"]

    def words():
        return "".join(
            dice.choices(["tea", "茶", "\n", "\n", "\r\n", "- ", " ", str(dice.random())], k=dice.randrange(9))
        )

    for _ in range(150):
        path = dice.choice(paths)
        content = local.read(path) if isinstance(local.attempt("view", path), str) else ""
        command, arguments = dice.choice(
            [
                ("create", {"file_text": words()}),
                ("view", {"view_range": [dice.randrange(4), dice.choice([-1, 2, 50])]}),
                *[("str_replace", {"old_str": content[dice.randrange(9) :][:9], "new_str": words()})] * 2,
                *[("insert", {"insert_line": dice.randrange(5), "insert_text": words()})] * 2,
                dice.choice([("delete", {}), ("rename", {"new_path": dice.choice([p for p in paths if p != path])})]),
            ]
        )
        for step, given in ((command, arguments), ("view", {})):
            ours, theirs = claude.attempt(step, path, **given), local.attempt(step, path, **given)
            assert ours == theirs if isinstance(theirs, str) else type(ours) is type(theirs)


@pytest.mark.parametrize(
    "content",
    ["", "x" * 102_400, "a\n" * 51_200, "\n" * 102_400, "茶" * 34_133, "\ufeffa\r\n\r\n  b \r"],
    ids=["empty", "one line", "short lines", "blank", "chinese", "windows"],
)
def test_a_file_reads_back_exactly_up_to_the_caps(claude, content):
    path = "/memories/".ljust(1024, "p")
    claude("create", path, file_text=content)
    assert claude.read(path) == content


@pytest.mark.parametrize(
    ("command", "path", "arguments", "cause"),
    [
        ("create", "/memories/b", {"file_text": "x" * 102_401}, "at most 102400 bytes"),
        ("create", "/memories/".ljust(1025, "p"), {"file_text": "x"}, "at most 1024 bytes"),
        ("create", "/memories/../b", {"file_text": "x"}, "below it"),
        ("create", "/memoriesb", {"file_text": "x"}, "below it"),
        ("create", "/memories/b\n", {"file_text": "x"}, "control characters"),
        ("create", f"{FILE}/b", {"file_text": "x"}, "is a file"),
        ("create", FILE, {"file_text": "x"}, "already exists"),
        ("create", "/memories/b", {}, "file_text"),
        ("str_replace", FILE, {"old_str": "tea", "new_str": "t\0"}, "NUL"),
        ("str_replace", FILE, {"old_str": "- ", "new_str": ""}, "not 2 times"),
        ("insert", "/memories", {"insert_line": 0, "insert_text": "x"}, "is a directory"),
        ("view", FILE, {"view_range": [1]}, "two numbers"),
        ("delete", "/memories/", {}, "cannot be deleted"),
        ("rename", FILE, {"new_path": f"{FILE}/b"}, "into itself"),
        ("shred", FILE, {}, "command"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_command_names_its_cause_and_changes_nothing(claude, person, command, path, arguments, cause):
    claude("create", file_text=NOTES)
    before = list(person.list())
    assert cause in str(claude.attempt(command, path, **arguments))
    assert [(one.id, one.version) for one in person.list()] == [(one.id, one.version) for one in before]


@pytest.mark.parametrize("arguments", [{}, {"new_str": None}])
def test_a_replacement_by_nothing_deletes(claude, arguments):
    claude("create", file_text=NOTES)
    claude("str_replace", old_str="- Takes the early ferry\n", **arguments)
    assert claude.read() == "# Ann\n\n- Likes green tea\n"


def test_a_long_file_is_cut_and_says_where_to_read_on(claude):
    lines = [f"Crate {number} ".ljust(2999, "茶") for number in range(1, 8)]
    claude("create", file_text="\n".join(lines))

    _heading, *shown, note = claude("view").split("\n")

    assert [one.split("\t")[1] for one in shown] == [*lines[:5], lines[5][:1000]]
    assert ("7 lines" in note, "view_range [6, -1]" in note) == (True, True)
    assert [one.split("\t")[1] for one in claude("view", view_range=[6, -1]).split("\n")[1:]] == lines[5:]


def test_a_file_of_16000_characters_is_shown_whole(claude):
    claude("create", file_text="Ann drinks tea. " * 1000)
    assert claude("view") == claude("view", view_range=[1, -1])


def test_folders_are_listed_moved_and_deleted_whole(claude, person):
    for path in ("a/b/c/deep.md", "a/near.md", "a/.hidden", "ab.md"):
        claude("create", f"/memories/{path}", file_text="tea\n")
    claude("rename", "/memories/a", new_path="/memories/z")
    assert claude("view", "/memories").split("\n")[1:] == [
        "16B\t/memories",
        "4B\t/memories/ab.md",
        "12B\t/memories/z/",
        "4B\t/memories/z/b/",
        "4B\t/memories/z/near.md",
    ]
    claude("delete", "/memories/z")
    assert [memory.address for memory in person.list()] == ["/memories/ab.md"]
    person.remember("Not in any file")
    claude.tool.clear_all_memory()
    assert [memory.text for memory in person.list()] == ["Not in any file"]


def test_a_line_is_a_memory_with_a_history(claude, agent, person):
    claude("create", file_text=NOTES)
    claude("str_replace", old_str="green", new_str="black")
    assert agent.recall("tea") == ["Likes black tea"]
    assert [one.text for one in person.versions(line(person, "tea").id)] == ["Likes green tea", "Likes black tea"]
    assert line(person, "ferry").version == 1


def test_a_reviewers_changes_show_in_the_file(claude, person):
    claude("create", file_text=NOTES)
    person.update(line(person, "ferry").id, version=1, text="Takes the late ferry\n  on Fridays")
    person.forget(line(person, "tea").id)
    claude("insert", insert_line=4, insert_text="- Rows")
    assert claude.read() == "# Ann\n\n- Takes the late ferry\n  on Fridays\n- Rows\n"
    assert line(person, "ferry").version == 2


def test_a_held_line_is_the_writers_alone_and_stays_out_once_rejected(claude, team, connect, person):
    claude("create", file_text=NOTES)
    team.set_policy(review_everything=True)
    assert "Held for review: 1 line" in claude("insert", insert_line=4, insert_text="- Owns a kayak")
    assert claude.read() == NOTES + "- Owns a kayak\n"
    assert claude_on(connect(team.add_agent("pilot"))).read() == NOTES
    assert team.agent.recall("kayak") == []

    person.decide(next(person.proposals()).id, "reject")
    assert "Not saved: 1 line" in claude("insert", insert_line=0, insert_text="Owns a kayak.")
    assert claude.read() == NOTES


def test_a_held_rename_shows_to_the_writer_and_takes_effect_on_approval(claude, team, person):
    claude("create", file_text=NOTES)
    team.set_policy(review_everything=True)
    assert "Held for review" in claude("rename", new_path="/memories/new.md")
    assert "does not exist" in str(claude.attempt("view"))
    assert "waiting for a reviewer" in str(claude.attempt("create", file_text=NOTES))
    claude("str_replace", "/memories/new.md", old_str="green", new_str="black")
    for card in list(person.proposals()):
        person.decide(card.id, "approve")
    assert claude_on(person).read("/memories/new.md") == NOTES.replace("green", "black")


def test_the_recipe_and_the_async_tool_against_a_server(hub, monkeypatch, capsys):
    from memoryhub.client.anthropic import AsyncMemoryTool

    monkeypatch.setenv("MEMORYHUB_TOKEN", hub.token("--agent", "scribe"))
    monkeypatch.setenv("MEMORYHUB_URL", hub.serve().url)
    names = {}
    exec(recipes("api.md")[1], names)
    assert "1\t- Ann takes the 07:40 ferry" in capsys.readouterr().out

    tool = AsyncMemoryTool(names["memory"])
    assert tool.name == "memory"
    asyncio.run(tool.call({"command": "str_replace", "path": FILE, "old_str": "07:40", "new_str": "08:10"}))
    with Client() as client:
        assert [one.text for one in client.recall("ferry", user_id="ann")] == ["Ann takes the 08:10 ferry"]
        assert "does not exist" in str(claude_on(client, user_id="bo").attempt("view"))
