import pytest

from memoryhub.accounts.tokens import create_agent_token
from memoryhub.core import audit
from memoryhub.core.access import operator_of
from memoryhub.memories.conversations import archive_conversation
from memoryhub.restoring.comparing import SAMPLES
from memoryhub.schemas import ConversationDraft
from memoryhub.vocabulary import Event
from tests.backups.helpers import admin_of, back_up, leftovers, restore, stored_rows, write
from tests.restoring.helpers import preview_of, reword

pytestmark = pytest.mark.slow


def counts(difference):
    return difference.added, difference.changed, difference.lost


def test_an_equal_store_shows_no_difference_and_no_warning(ada, backup):
    create_agent_token("intern", actor=operator_of(ada.workspace))

    preview = preview_of(backup)

    assert [workspace.differs for workspace in preview.workspaces] == [False]
    assert (preview.newer_changes, preview.ledger_missing) == (0, False)


def test_changes_of_access_and_exports_are_not_said_to_be_undone(ada, backup):
    for event in Event:
        if event.startswith(("member.", "invitation.", "token.", "webhook.")) or event.endswith(".exported"):
            audit.record(ada, event, workspace=ada.workspace)

    assert preview_of(backup).newer_changes == 0


def test_it_tells_what_is_added_changed_and_lost_in_each_workspace(ada):
    cat = write(ada, "The shop cat is called Biscuit")
    early = back_up()
    write(ada, "The till closes at five")
    late = back_up()
    restore(early.path)
    reword(ada, cat, "The shop cat is called Crumpet")
    market = admin_of("Night Market")
    for number in range(SAMPLES + 2):
        write(market, f"Stall {number} sells noodles")
    archive_conversation(ConversationDraft(title="Rents", turns=[{"speaker": "Bo", "text": "How much?"}]), actor=market)
    before = stored_rows()

    preview = preview_of(late)

    books, stalls = preview.workspaces
    assert (counts(books.memories), counts(books.others["versions"])) == ((1, 1, 0), (1, 0, 1))
    assert [(one.fate, one.now, one.then) for one in books.memories.samples] == [
        ("added", "", "The till closes at five"),
        ("changed", "The shop cat is called Crumpet", "The shop cat is called Biscuit"),
    ]
    assert (stalls.in_backup, counts(stalls.memories), counts(stalls.others["turns"])) == (False, (0, 0, 5), (0, 0, 1))
    assert (len(stalls.memories.samples), stalls.conversations.samples[0].now) == (SAMPLES, "Rents")
    assert preview.newer_changes == 8
    assert "Biscuit" not in preview.without_words().model_dump_json()
    assert (stored_rows(), leftovers()) == (before, [])


def test_one_workspace_is_previewed_alone(ada, backup):
    market = admin_of("Night Market")
    write(market, "Stalls open at six")

    preview = preview_of(backup, workspace="harbour BOOKS")

    assert ([one.slug for one in preview.workspaces], preview.newer_changes) == (["harbour-books"], 0)
    write(market, "Stalls close at two")
    assert preview.changes_since() == 0
    write(ada, "The till closes at five")
    assert preview.changes_since() == 1
