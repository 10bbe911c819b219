import pytest

from memoryhub.actions.backups import verify_backup
from memoryhub.archive import BadBackup, NewerBackup
from tests.backups.helpers import leftovers, resealed, with_94_days


def editing(label, edit):
    return lambda table, lines: edit(lines) if table == label else lines


def test_one_changed_digit_fails_though_the_counts_match(backup):
    with pytest.raises(BadBackup, match="the count of memories matches, but their digest does not"):
        verify_backup(with_94_days(backup.path))

    assert leftovers() == []


def test_the_order_of_rows_does_not_matter(backup):
    backwards = resealed(backup.path, lambda table, lines: lines[::-1])

    assert verify_backup(backwards).counts == backup.expected_counts


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (editing("turns", lambda lines: []), "the count of turns is 0, not 2"),
        (editing("memories", lambda lines: lines[1:]), "break a reference"),
        (editing("turns", lambda lines: [b"[]\n"]), "a row does not fit"),
    ],
    ids=["lost row", "broken reference", "malformed row"],
)
def test_rows_that_do_not_reload_are_named(backup, edit, complaint):
    with pytest.raises(BadBackup, match=complaint):
        verify_backup(resealed(backup.path, edit))


def test_a_missing_table_and_a_newer_schema_are_refused_by_name(backup):
    with pytest.raises(BadBackup, match="missing or different: memoryhub_signal"):
        verify_backup(resealed(backup.path, without="signals"))
    with pytest.raises(NewerBackup, match=r"memoryhub\.9999_telepathy"):
        verify_backup(resealed(backup.path, migrations=(("memoryhub", "9999_telepathy"),)))
