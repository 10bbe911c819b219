import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection, transaction

from memoryhub.erasure import scrubbing
from memoryhub.erasure.scrubbing import scrub
from memoryhub.models import Job, Memory
from tests.erasure.helpers import erase

pytestmark = [
    pytest.mark.slow,
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are its own."),
]


def files_holding(word):
    database = Path(connection.settings_dict["NAME"])
    return [path.name for path in database.parent.glob(f"{database.name}*") if word in path.read_bytes().lower()]


@pytest.fixture
def shuffled(agent):
    """Edits of uneven sizes make SQLite shuffle rows, which leaves copies that `secure_delete` does not reach."""
    chance = random.Random(5)
    items = [{"text": f"Quokka {n}", "user_id": "ann"} if n % 3 else {"text": f"Note {n}"} for n in range(600)]
    stored = agent.ok("POST", "/memories/batch", {"items": items})["items"]
    with transaction.atomic():
        for memory in chance.choices(stored, k=1500):
            Memory.objects.filter(pk=memory["id"]).update(basis="x" * chance.randrange(1500))
    assert files_holding(b"quokka")


@pytest.mark.parametrize("rebuilt_bytes", [0, scrubbing.REBUILT_BYTES])
def test_no_byte_is_left_of_rows_that_had_moved_between_pages(team, shuffled, monkeypatch, rebuilt_bytes):
    monkeypatch.setattr(scrubbing, "REBUILT_BYTES", rebuilt_bytes)

    team.admin.ok("POST", "/erasures", {"user_id": "ann"})

    assert files_holding(b"quokka") == []


def test_a_reader_that_keeps_the_words_alive_is_waited_out(team, agent):
    memory = agent.remember("Quokka has a cat")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM memoryhub_memory")
        erase(team, memory)
        assert not scrub()
    assert Job.objects.filter(kind="scrub", state="queued").exists()

    assert scrub()
    assert files_holding(b"quokka") == []
