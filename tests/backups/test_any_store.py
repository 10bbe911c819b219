"""Whatever a store holds comes back from a backup, on the same engine or by way of the other."""

import json
from contextlib import closing, suppress
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import ConnectionHandler, connection
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from memoryhub.backups.databases import as_default
from memoryhub.backups.tables import latest_schema
from memoryhub.conflicts.comparing import compare_next
from memoryhub.environment import SQLITE_OPTIONS
from memoryhub.errors import SecretFound
from memoryhub.memories.conversations import archive_conversation
from memoryhub.memories.editing import edit_memory
from memoryhub.memories.signals import give_signal
from memoryhub.models import AuditEntry, Judgement
from memoryhub.schemas import ConversationDraft, MemoryChanges, SignalDraft
from memoryhub.vocabulary import Event
from tests.backups.helpers import AWKWARD_METADATA, AWKWARD_TEXT, admin_of, back_up, restore, write

pytestmark = pytest.mark.slow

FIRST, LAST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
TRAPS = [
    "\\N",
    "\\.",
    "\\",
    '"',
    "'",
    "%s",
    "\r\n",
    "\t",
    "\u2028",
    "\x7f",
    "\ufeff",
    "null",
    "007",
    "1e5",
    "退款",
    "🦉",
]

# Neither engine is ever given NUL or a lone surrogate.
pieces = st.sampled_from(TRAPS) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)
texts = st.lists(pieces, max_size=6).map("".join)
moments = st.sampled_from([FIRST, LAST]) | st.datetimes(timezones=st.just(UTC))
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts
documents = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=8)
objects = st.dictionaries(texts, documents, max_size=4)


def several(fewest, **fields):
    return st.lists(st.fixed_dictionaries(fields), min_size=fewest, max_size=fewest * 2)


stores = st.fixed_dictionaries(
    {
        "turns": several(2, speaker=texts, text=texts.map("Said: {}".format)),
        "memories": several(
            4, text=texts, user_id=texts, basis=texts, tags=st.lists(texts, max_size=3), metadata=objects
        ),
        "oddities": several(8, text=texts, number=st.floats(allow_nan=False), moment=moments, document=documents),
    }
)
EXTREMES = {
    "turns": [{"speaker": "007", "text": AWKWARD_TEXT * 1000}],
    "memories": [{"text": AWKWARD_TEXT, "metadata": AWKWARD_METADATA}, {"text": "\\N", "basis": "\\."}],
    "oddities": [
        {"text": "", "number": 5e-324, "moment": FIRST, "document": 1.7976931348623157e308},
        {"text": " ", "number": float("-inf"), "moment": LAST, "document": [5e-324, -(10**30) - 1, 1e16, 1e15]},
        {"text": "1e5", "number": -0.0, "moment": LAST.replace(microsecond=0), "document": {"": "", "null": None}},
    ],
}


def any_store(examples):
    # Each example empties the database itself.
    leniency = [HealthCheck.function_scoped_fixture, HealthCheck.too_slow, HealthCheck.large_base_example]
    return lambda test: settings(max_examples=examples, suppress_health_check=leniency)(
        given(store=stores)(example(store=EXTREMES)(test))
    )


def empty():
    call_command("flush", interactive=False, inhibit_post_migrate=True)


def build(store):
    """Through the actions, and through the models for what no action would accept."""
    empty()
    actor = admin_of("港口 Books")
    talk = archive_conversation(ConversationDraft(turns=store["turns"]), actor=actor)
    first = write(actor, "Deploys are on Tuesday", conversation_id=talk.id)
    last = write(actor, "Deploys are on Thursday")
    compare_next(actor.workspace)
    for number, fields in enumerate(store["memories"]):
        # Metadata can be nested too deeply, a user can be blank, and noise can pass for a password.
        with suppress(ValidationError, SecretFound):
            memory = write(actor, **fields | {"text": f"{fields['text']} ({number})"})
            edit_memory(memory.id, MemoryChanges(version=1, text=f"({number}) {fields['text']}"), actor=actor)
            give_signal(memory.id, SignalDraft(kind="matters", note=fields["text"]), actor=actor)
    for odd in store["oddities"]:
        Judgement.objects.create(older=first, newer=last, key=odd["text"][:32], scores=[odd["document"]])
        actor.workspace.proposals.create(kind="merge", status="stale", rule="judge", odds=odd["number"])
        details = {"value": odd["document"]}
        actor.workspace.notices.create(kind="drift", subject=odd["text"], details=details, dismissed_at=odd["moment"])


def comparable(value):
    """Keeps 1, 1.0 and true apart, and allows the two changes that the format documents."""
    if isinstance(value, dict):
        return {key: comparable(child) for key, child in value.items()}
    if isinstance(value, list):
        return list(map(comparable, value))
    if isinstance(value, float):
        return int(Decimal(repr(value))) if 1e16 <= abs(value) < float("inf") else value + 0.0
    return value


def rows():
    """As the ORM reads them, less what backing up and restoring themselves write."""
    found = {}
    for table in latest_schema().tables:
        model = apps.get_model(table.model._meta.label)
        stored = model.objects.order_by("pk")
        if model is AuditEntry:
            stored = stored.exclude(event__in=[Event.BACKUP_CREATED, Event.BACKUP_RESTORED])
        values = [comparable(row | {"index_epoch": None, "version_floor": None}) for row in stored.values()]
        found[table.label] = [json.dumps(row, sort_keys=True, default=str) for row in values]
    return found


def restored(backup):
    empty()
    restore(backup.path)
    return rows()


@any_store(examples=2)
def test_any_store_comes_back(store):
    build(store)
    before = rows()

    assert restored(back_up()) == before


@pytest.fixture
def sqlite(tmp_path):
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / "other.sqlite3", "OPTIONS": SQLITE_OPTIONS}
    with closing(ConnectionHandler({"default": database})["default"]) as other:
        with as_default(other):
            call_command("migrate", verbosity=0)
        yield other


@pytest.mark.services
@any_store(examples=6)
def test_any_store_goes_from_sqlite_to_postgresql_and_back(sqlite, store):
    assert connection.vendor == "postgresql"
    with as_default(sqlite):
        build(store)
        before, outward = rows(), back_up()

    assert restored(outward) == before
    homeward = back_up()

    with as_default(sqlite):
        assert restored(homeward) == before
