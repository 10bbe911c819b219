"""Writers' turns at SQLite, and the clearing of its pages' gaps."""

import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from django.db import ConnectionHandler, IntegrityError, OperationalError
from filelock import FileLock, Timeout

from memoryhub.core.sqlite3 import gaps
from memoryhub.environment import SQLITE_OPTIONS
from tests.hub import eventually


@pytest.fixture
def connections(tmp_path, django_db_blocker):
    options = SQLITE_OPTIONS | {"timeout": 0.05}
    settings = {"ENGINE": "memoryhub.core.sqlite3", "NAME": str(tmp_path / "a.sqlite3"), "OPTIONS": options}
    pair = [ConnectionHandler({"default": dict(settings)})["default"] for _ in range(2)]
    with django_db_blocker.unblock():
        pair[0].cursor().execute("CREATE TABLE shelf (number INTEGER PRIMARY KEY)")
        yield pair
        for connection in pair:
            connection.close()


def test_no_checkpoint_begins_until_a_commit_has_returned(connections):
    writer, other = connections
    writer.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
    writer.cursor().execute("INSERT INTO shelf VALUES (1)")

    # SQLite itself would let a passive checkpoint go ahead.
    with pytest.raises(OperationalError, match="locked"):
        other.cursor().execute("PRAGMA wal_checkpoint(PASSIVE)")
    assert other.cursor().execute("SELECT count(*) FROM shelf").fetchone() == (0,)

    writer.commit()
    assert other.cursor().execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()[0] == 0


def test_a_lone_statement_gives_its_rows_and_ends_its_turn_even_if_it_fails(connections):
    cursor, other = (connection.cursor() for connection in connections)

    assert cursor.execute("INSERT INTO shelf VALUES (1), (2) RETURNING number").fetchone() == (1,)
    with pytest.raises(IntegrityError):
        other.execute("INSERT INTO shelf VALUES (1)")
    cursor.execute("INSERT INTO shelf VALUES (3)")

    assert cursor.execute("SELECT number FROM shelf").fetchall() == [(1,), (2,), (3,)]


def has_a_waiting_writer(connection):
    try:
        with FileLock(f"{connection.settings_dict['NAME']}-next").acquire(blocking=False):
            return False
    except Timeout:
        return True


def test_a_job_that_writes_again_at_once_comes_after_a_writer_that_waited(connections):
    job, agent = connections
    job.settings_dict["OPTIONS"]["timeout"] = 30
    agent.inc_thread_sharing()
    cursor = job.cursor()
    with ThreadPoolExecutor() as elsewhere:
        with job.one_turn():
            elsewhere.submit(lambda: agent.cursor().execute("INSERT INTO shelf VALUES (7)"))
            eventually(lambda: has_a_waiting_writer(job))
        assert cursor.execute("INSERT INTO shelf VALUES (NULL) RETURNING number").fetchone() == (8,)


@pytest.fixture
def shuffled(connections):
    """The odd rows are blanked, after edits that moved rows between pages. Some rows are longer than a page."""
    chance, cursor = random.Random(0), connections[0].cursor()
    cursor.execute("CREATE TABLE note (number INTEGER PRIMARY KEY, word TEXT UNIQUE, filler BLOB)")
    cursor.execute("BEGIN")
    for number in chance.choices(range(600), k=3000):
        filler = chance.choice(b"\x02\x05\x0a\x0d").to_bytes() * chance.randrange(chance.choice([50, 900, 9000]))
        row = [number, f"{'quokka' if number % 2 else 'wombat'} {number}", filler]
        cursor.execute("INSERT INTO note VALUES (%s, %s, %s) ON CONFLICT DO UPDATE SET filler = excluded.filler", row)
    cursor.execute("UPDATE note SET word = NULL, filler = zeroblob(length(filler)) WHERE number & 1")
    cursor.execute("COMMIT")
    return Path(connections[0].settings_dict["NAME"])


def test_clearing_gaps_removes_what_secure_delete_leaves_and_nothing_else(connections, shuffled):
    database = connections[0]
    rows = database.cursor().execute("SELECT * FROM note").fetchall()
    assert gaps.empty_the_log(database)
    assert b"quokka" in shuffled.read_bytes()

    assert gaps.clear_gaps(database)

    assert b"quokka" not in shuffled.read_bytes()
    assert database.cursor().execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert database.cursor().execute("SELECT * FROM note").fetchall() == rows


def test_pages_that_were_read_just_before_their_clearing_are_not_written_back(connections, shuffled, monkeypatch):
    database, other = connections
    zero_gaps = gaps._zero_gaps

    def read_then_zero(*arguments):
        other.cursor().execute("PRAGMA integrity_check").fetchall()
        zero_gaps(*arguments)

    monkeypatch.setattr(gaps, "_zero_gaps", read_then_zero)
    assert gaps.clear_gaps(database)
    other.cursor().execute("UPDATE note SET word = upper(word)")

    assert gaps.empty_the_log(database)
    assert b"quokka" not in shuffled.read_bytes()


def test_others_write_meanwhile_and_what_their_pages_brought_along_is_cleared(connections, shuffled, monkeypatch):
    database, other = connections
    zero_gaps, chance, passes = gaps._zero_gaps, random.Random(1), []

    def write_then_zero(*arguments):
        for number in () if passes else chance.sample(range(0, 600, 2), 200):
            other.cursor().execute(
                f"UPDATE note SET filler = zeroblob({chance.randrange(2000)}) WHERE number = {number}"
            )
        if not passes:
            other.cursor().execute("PRAGMA wal_checkpoint(PASSIVE)")
        zero_gaps(*arguments)
        passes.append(b"quokka" in shuffled.read_bytes() + Path(f"{shuffled}-wal").read_bytes())

    monkeypatch.setattr(gaps, "_zero_gaps", write_then_zero)

    assert gaps.clear_gaps(database)
    assert passes == [True, False]
    assert database.cursor().execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_no_gap_is_touched_if_another_program_has_written_since_the_log_was_emptied(connections, shuffled, monkeypatch):
    empty_the_log = gaps.empty_the_log

    def empty_then_write(database):
        is_empty = empty_the_log(database)
        with closing(sqlite3.connect(shuffled, isolation_level=None)) as program:
            program.execute("INSERT INTO shelf VALUES (1)")
        return is_empty

    monkeypatch.setattr(gaps, "empty_the_log", empty_then_write)

    assert not gaps.clear_gaps(connections[0])
    assert b"quokka" in shuffled.read_bytes()
    connections[1].cursor().execute("INSERT INTO shelf VALUES (2)")


def test_clearing_gaps_keeps_the_locks_that_stop_another_process_from_deleting_the_log(connections):
    path = connections[0].settings_dict["NAME"]
    assert gaps.clear_gaps(connections[0])

    visit = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA quick_check'); db.close()"
    subprocess.run([sys.executable, "-c", visit, path], check=True)

    assert Path(f"{path}-wal").exists()


def test_a_file_with_other_kinds_of_pages_is_not_for_clearing(connections):
    assert gaps.can_clear_gaps(connections[0])
    for statement in ("PRAGMA auto_vacuum=FULL", "VACUUM"):
        connections[0].cursor().execute(statement)

    assert not gaps.can_clear_gaps(connections[0])
