"""A program written against a release works with this version."""

from functools import reduce
from operator import getitem

import pytest

from tests.hub import ROOT
from tests.releases import breaks, interface
from tests.releases.stored import RELEASES, read

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
GONE = object()


@each_release
def test_the_api_honours_its_schema(release):
    assert list(breaks.in_openapi(read(release, "openapi.json"), interface.openapi())) == []


@each_release
def test_its_commands_flags_and_settings_are_still_there_or_have_an_upgrade_step(release):
    gone = set(read(release, "interface.json")["names"]) - set(interface.names())
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert [name for name in gone if f"`{name}` is gone" not in changelog] == []


@each_release
def test_its_mcp_tools_take_what_they_did(release):
    assert list(breaks.in_tools(read(release, "interface.json")["tools"], interface.tools())) == []


@pytest.mark.parametrize(
    ("where", "value", "complaint"),
    [
        ("paths>/api/v1/recall>post", GONE, "POST /api/v1/recall is gone"),
        ("paths>/api/v1/memories>post>responses>201", GONE, "201 is gone"),
        ("paths>/api/v1/memories>get>parameters", [], ".status is gone"),
        ("components>schemas>MemoryOut>properties>trust", GONE, ".trust is gone"),
        ("components>schemas>MemoryOut>properties>version>type", "string", ".version changed its type"),
        ("components>schemas>MemoryOut>required", [], ".id may be missing"),
        ("components>schemas>MemoryDraft>required", ["text", "tags"], ".tags is now required"),
        ("components>schemas>MemoryDraft>properties>text>maxLength", 5, "tighter maxLength"),
        ("components>schemas>Tier>enum", ["fact"], "takes fewer values"),
        ("components>schemas>MemoryDraft>properties>text>maxLength", 10**9, None),
        ("components>schemas>MemoryOut>properties>colour", {"type": "string"}, None),
    ],
)
def test_a_break_in_the_schema_is_noticed_and_growth_is_not(where, value, complaint):
    old, new = (read(RELEASES[0], "openapi.json") for _ in range(2))
    *steps, last = where.split(">")
    parent = reduce(getitem, steps, new)
    parent[last] = value
    if value is GONE:
        del parent[last]

    found = list(breaks.in_openapi(old, new))

    assert any(complaint in one for one in found) if complaint else found == []
