import pytest

from memoryhub.core.idempotency import Answer, once
from tests.backups.helpers import admin_of, back_up
from tests.restoring.helpers import restore_part

pytestmark = pytest.mark.slow


def is_replayed(actor):
    return bool(once(lambda: Answer(201, b"{}"), actor=actor, key=actor.workspace.slug, target="POST /", body=b""))


@pytest.mark.parametrize(("workspace", "kept"), [("", [False, False]), ("harbour-books", [False, True])])
def test_a_restore_drops_the_receipts_of_what_it_replaces(ada, workspace, kept):
    actors = (ada, admin_of("Night Market"))
    backup = back_up()
    assert [is_replayed(actor) for actor in actors * 2] == [False, False, True, True]

    restore_part(backup, workspace=workspace)

    assert [is_replayed(actor) for actor in actors] == kept
