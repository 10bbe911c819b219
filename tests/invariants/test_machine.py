"""No version is lost, workers change no memory, and nothing pending, deleted or expired is recalled.

For a longer walk along other paths: MACHINE_WALKS=200 MACHINE_SEED=7 pytest -m "" tests/invariants
"""

import os
from collections import Counter
from datetime import UTC, datetime, timedelta

import hypothesis
import pytest
from hypothesis.stateful import run_state_machine_as_test

from tests.invariants.machine import TEXTS, Store

pytestmark = pytest.mark.slow

STEPS = {
    *("write", "edit", "delete", "time", "scan", "decide", "undo", "roll back", "rewind"),
    *("restore a memory", "restore a workspace", "restore everything"),
}


@pytest.fixture
def walk(transactional_db, time_machine, fake_judge):
    time_machine.move_to(datetime(2030, 5, 1, tzinfo=UTC))

    def walk(*, walks, steps, seed):
        taken = Counter()
        # Shrinking would replay real backups for many minutes.
        options = hypothesis.settings(max_examples=walks, stateful_step_count=steps, phases=[hypothesis.Phase.generate])
        run_state_machine_as_test(hypothesis.seed(seed)(lambda: Store(time_machine, taken)), settings=options)
        return taken

    return walk


def test_one_walk_through_every_kind_of_step(walk, time_machine):
    """A few random walks may well miss a kind."""
    store = Store(time_machine, taken := Counter())
    for step, *arguments in [
        (store.begin,),
        (store.decide, 0, 1, 0),
        (store.undo, 0),
        (store.edit, 5, TEXTS[4], True, None),
        (store.roll_back, 0, 0),
        (store.delete, 2, True),
        (store.let_time_pass, timedelta(hours=1)),
        (store.rewind, 0, ""),
        (store.delete, 2, False),
        (store.let_time_pass, timedelta(days=200)),
        (store.scan, False),
        (store.restore_memory, 0, 2),
        (store.restore, 0, "harbour"),
        (store.edit, 5, TEXTS[4], False, None),
        (store.restore, 0, ""),
    ]:
        step(*arguments)
        store.no_version_is_lost()
        store.a_number_keeps_its_words()
        store.just_the_active_are_recalled()
    assert set(taken) == STEPS


def test_short_walks(walk):
    assert walk(walks=4, steps=20, seed=1).total() > 30


@pytest.mark.migrations
def test_long_walks(walk):
    walks, seed = int(os.environ.get("MACHINE_WALKS", 8)), int(os.environ.get("MACHINE_SEED", 2))
    assert walk(walks=walks, steps=40, seed=seed).total() > 10 * walks
