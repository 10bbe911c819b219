import re

from tests.hub import ROOT

VARIABLE = re.compile(r"""["`](MEMORYHUB_[A-Z0-9_]+)["`]""")


def variables_in(*paths):
    return {name for path in paths for name in VARIABLE.findall(path.read_text(encoding="utf-8"))}


def test_the_manual_lists_just_the_variables_that_are_read():
    assert variables_in(ROOT / "docs/settings.md") == variables_in(*(ROOT / "memoryhub").rglob("*.py"))
