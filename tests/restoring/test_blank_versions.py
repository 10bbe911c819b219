"""A memory that a backup brings back from the emptied trash keeps its later versions, without their words."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memoryhub.erasure.trash import empty_trash
from memoryhub.errors import Invalid
from memoryhub.memories.deleting import delete_memory
from memoryhub.memories.editing import roll_back_memory
from memoryhub.memories.history import memories_at
from memoryhub.schemas import RewindTarget
from memoryhub.withdrawals.rewinding import plan_rewind
from tests.backups.helpers import back_up, write
from tests.restoring.helpers import restore_part, reword

pytestmark = pytest.mark.slow


def test_nothing_returns_to_a_version_without_words(ada, time_machine):
    cat = write(ada, "The shop cat is called Biscuit")
    backup = back_up()
    reword(ada, cat, "The shop cat is called Crumpet")
    then = timezone.now()
    delete_memory(cat.id, actor=ada)
    time_machine.move_to(then + timedelta(days=31))
    empty_trash()
    restore_part(backup, memory_id=cat.id)

    with pytest.raises(Invalid, match="trash was emptied"):
        roll_back_memory(cat.id, to=2, version=5, actor=ada)
    (step,) = [step for step in plan_rewind(ada, RewindTarget(to=then)).steps if step.memory == cat]
    assert step.changes == {"status": "deleted"}
    assert memories_at(ada.workspace.memories.filter(pk=cat.pk), then) == []
