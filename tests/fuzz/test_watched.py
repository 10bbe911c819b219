from tests.fuzz.__main__ import ROOT, WATCHED


def test_each_pattern_still_names_some_code():
    patterns = [pattern for target in WATCHED.values() for pattern in target]

    assert [pattern for pattern in patterns if not any((ROOT / "memoryhub").glob(pattern))] == []
