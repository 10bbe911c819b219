"""Whatever is restored, and on whichever machine, a version number never comes to mean other words."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from django.core.management import call_command

from memoryhub.core.access import COMMAND_LINE
from memoryhub.errors import Outdated
from memoryhub.memories.editing import edit_memory
from memoryhub.models import Memory
from memoryhub.restoring.installation import restore_backup
from memoryhub.restoring.preview import Part
from memoryhub.schemas import MemoryChanges
from tests.backups.helpers import admin_of, back_up, write
from tests.invariants.machine import shelved

pytestmark = pytest.mark.slow

STEPS = ("everything", "workspace", "memory", "new machine")


@pytest.mark.parametrize("seed", [1, 2])
def test_an_edit_with_a_number_from_before_a_restore_never_lands_on_other_words(transactional_db, time_machine, seed):
    time_machine.move_to(datetime(2030, 5, 1, tzinfo=UTC))
    chance, ada, read = random.Random(seed), admin_of("Harbour"), {}
    words = (f"The ferry leaves from pier {number}" for number in count())

    def look():
        for memory in Memory.objects.all():
            assert read.setdefault((memory.id, memory.version), memory.text) == memory.text

    def work():
        write(ada, next(words))
        for memory in Memory.objects.order_by("id"):
            for _edit in range(chance.randint(0, 3)):
                look()
                memory = edit_memory(
                    memory.id, MemoryChanges(version=memory.version, text=next(words)), actor=ada
                ).memory
        look()
        time_machine.shift(timedelta(minutes=1))

    first = write(ada, next(words))
    files = [shelved(back_up())]
    for step in chance.sample(STEPS * 2, 8):
        work()
        if step == "new machine":
            call_command("flush", interactive=False)
        part = {"workspace": Part(workspace="harbour"), "memory": Part(memory_id=first.id)}.get(step, Part())
        done = restore_backup(author=COMMAND_LINE, path=chance.choice(files), part=part, overwrite_newer=True)
        files += [shelved(done.safety_backup)] if done.safety_backup else []
        look()
    work()

    now = Memory.objects.in_bulk()
    stale = [key for key, text in read.items() if key[0] in now and now[key[0]].text != text]
    assert len(stale) > 5
    for memory_id, number in stale:
        with pytest.raises(Outdated):
            edit_memory(memory_id, MemoryChanges(version=number, text="Overwritten"), actor=ada)
