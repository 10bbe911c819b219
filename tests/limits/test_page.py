import re

from memoryhub import limits
from tests.hub import ROOT

ROW = re.compile(r"\| (?P<number>[\d,]+) ?(?P<unit>[KMG]iB)?[^|]*\| `(?P<name>[A-Z_]+)` \|")
UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}


def test_the_manual_states_every_limit_once():
    rows = ROW.findall((ROOT / "docs/limits.md").read_text(encoding="utf-8"))
    stated = [(name, int(number.replace(",", "")) * UNITS[unit]) for number, unit, name in rows]

    assert sorted(stated) == sorted((name, value) for name, value in vars(limits).items() if name.isupper())
