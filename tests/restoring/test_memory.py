from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from memoryhub.erasure.trash import empty_trash
from memoryhub.errors import NotFound, Outdated
from memoryhub.memories.conversations import archive_conversation
from memoryhub.memories.deleting import delete_memory
from memoryhub.memories.recall import find_relevant
from memoryhub.memories.signals import give_signal
from memoryhub.memories.writing import writing
from memoryhub.models import Memory
from memoryhub.restoring.source import NewerData
from memoryhub.review.decisions import undo_changeset
from memoryhub.schemas import ConversationDraft, RecallQuery, SignalDraft
from memoryhub.vocabulary import Event, Status
from tests.backups.helpers import back_up, restore, stored_rows, write
from tests.restoring.helpers import preview_of, restore_part, reword

pytestmark = pytest.mark.slow

BISCUIT, CRUMPET = "The shop cat is called Biscuit", "The shop cat is called Crumpet"


def history(memory):
    return list(memory.versions.order_by("number").values_list("number", "text"))


def revise(actor, memory, **changes):
    with writing(actor, Event.MEMORY_EDITED) as change:
        change.revise(Memory.objects.get(pk=memory.id), **changes)


def test_one_that_exists_gets_a_new_version_that_can_be_undone(ada):
    cat = write(ada, BISCUIT, tags=["pets"])
    backup, content = back_up(), cat.content()
    assert restore_part(backup, memory_id=cat.id, overwrite_newer=False).changeset is None
    reword(ada, cat, CRUMPET)
    till = write(ada, "The till closes at five")
    with pytest.raises(NewerData):
        restore_part(backup, memory_id=cat.id, overwrite_newer=False)

    changeset = restore_part(backup, memory_id=cat.id).changeset

    cat.refresh_from_db()
    assert (cat.content(), cat.versions.get(number=3).event) == (content, Event.MEMORY_RESTORED)
    assert Memory.objects.filter(pk=till.id).exists()
    undo_changeset(changeset.id, actor=ada)
    assert history(cat) == [(1, BISCUIT), (2, CRUMPET), (3, BISCUIT), (4, CRUMPET)]


def test_one_that_is_gone_comes_back_with_its_history_and_no_loose_reference(ada, backup):
    chat = archive_conversation(ConversationDraft(turns=[{"speaker": "Bo", "text": "Meet Crumpet."}]), actor=ada)
    cat = write(ada, CRUMPET, conversation_id=chat.id)
    reword(ada, cat, BISCUIT)
    give_signal(cat.id, SignalDraft(kind="matters"), actor=ada)
    weight = Memory.objects.get(pk=cat.id).weight_level
    safety = restore(backup.path).safety_backup
    assert preview_of(safety, memory_id=cat.id).memories.added == 1

    restore_part(safety, memory_id=cat.id, overwrite_newer=False)

    cat = Memory.objects.get(pk=cat.id)
    assert history(cat) == [(1, CRUMPET), (2, BISCUIT), (3, BISCUIT)]
    assert (cat.status, cat.conversation_id, cat.actor_name) == (Status.ACTIVE, None, "ada")
    assert cat.weight_level == weight > 0
    ada.workspace.refresh_from_db()
    assert [found.item for found in find_relevant(ada, RecallQuery(query="Biscuit"))] == [cat]


def test_one_that_left_the_trash_comes_back_under_a_new_number(ada, time_machine):
    cat = write(ada, BISCUIT)
    give_signal(cat.id, SignalDraft(kind="matters", note="Customers ask"), actor=ada)
    backup = back_up()
    delete_memory(cat.id, actor=ada)
    time_machine.move_to(timezone.now() + timedelta(days=400))
    empty_trash()
    cat.refresh_from_db()
    assert (cat.text, cat.version) == ("", 3)

    restore_part(backup, memory_id=cat.id)

    cat.refresh_from_db()
    assert (cat.status, cat.erased_at, cat.signals.get().note) == (Status.ACTIVE, None, "Customers ask")
    assert history(cat) == [(1, BISCUIT), (2, ""), (3, ""), (4, BISCUIT)]


def test_a_live_twin_is_refused(ada, backup):
    cat = write(ada, BISCUIT)
    safety = restore(backup.path).safety_backup
    twin = write(ada, BISCUIT)
    before = stored_rows()

    for attempt in (preview_of, restore_part):
        with pytest.raises(Outdated, match=f"Memory {twin.id} already says this"):
            attempt(safety, memory_id=cat.id)

    assert stored_rows() == before


def test_a_successor_is_kept_only_if_it_is_here_and_does_not_lead_back(ada):
    old, new = write(ada, CRUMPET), write(ada, BISCUIT)
    revise(ada, old, status=Status.SUPERSEDED, successor_id=new.id)
    backup = back_up()

    def restored():
        restore_part(backup, memory_id=old.id)
        return Memory.objects.values_list("status", "successor_id").get(pk=old.id)

    revise(ada, old, status=Status.ACTIVE, successor_id=None)
    assert restored() == (Status.SUPERSEDED, new.id)
    revise(ada, old, status=Status.ACTIVE, successor_id=None)
    revise(ada, new, status=Status.SUPERSEDED, successor_id=old.id)
    assert restored() == (Status.DISABLED, None)


def test_an_unknown_id_is_named(backup):
    with pytest.raises(NotFound, match="The backup has no memory"):
        restore_part(backup, memory_id=uuid4())
