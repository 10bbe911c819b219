"""`kill -9` at each step of a backup and of a restore."""

import sys
from itertools import count

import pytest

from tests.crash.installation import MARKER, Installation
from tests.hub import eventually

pytestmark = [
    pytest.mark.processes,
    pytest.mark.skipif(sys.platform != "linux", reason="Forks, and expects the scratch database to have no name."),
]


@pytest.fixture
def installation(hub):
    return Installation(hub)


def kill_at_each_step(installation, *command):
    """Checks what must hold after any crash, and yields the step with the content before and after it."""
    proven = set()
    installation.post("/memories", {"text": f"{MARKER} is out of print"})
    for number in count(1):
        before = installation.content()

        step = installation.kill(*command, step=number)

        yield step, before, installation.content()
        eventually(lambda: not installation.scratch_data(), seconds=10)
        named = installation.files_named_as_backups()
        assert installation.files_called_verified() <= named, step
        # Writers are not left paused. This also makes the live data differ from the backup again.
        installation.post("/memories", {"text": f"{MARKER} was reordered {number} times"})
        for path in named - proven or [installation.backup]:
            installation.run("backup", "verify", path)
        proven |= named
        assert installation.leftovers() == [], step
        if step is None:
            return


def test_a_killed_backup_changes_nothing_and_publishes_only_what_verifies(installation):
    steps = []
    for step, before, after in kill_at_each_step(installation, "backup", "create"):
        assert after == before, step
        steps.append(step or "")

    assert {"open", "os.rename", "CREATE", "SELECT", "COMMIT"} <= {step.partition(" ")[0] for step in steps}
    assert len(installation.files_called_verified()) > 1


def test_a_killed_restore_leaves_the_old_data_or_the_new(installation):
    undone, done = [], []
    for step, before, after in kill_at_each_step(installation, "backup", "restore", installation.backup, "--yes"):
        assert after in (before, installation.backed_up), step
        (undone if after == before else done).append(step)

    assert any(step.startswith("DELETE on the live database") for step in undone)
    assert undone[-1].startswith("COMMIT on the live database")
    assert done[-1] is None
