"""Proves a backup by reloading it, counting its rows and recalling samples."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.db import DataError, IntegrityError, ProgrammingError, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Q
from django.utils.translation import gettext as _

from memoryhub.backups.databases import as_default, migrate, new_tables, scratch_database
from memoryhub.backups.failures import cause_of, explained
from memoryhub.backups.file import BackupReader, open_backup
from memoryhub.backups.file_format import BadBackup, Manifest, NewerBackup, Section, Tally
from memoryhub.backups.locking import exclusively
from memoryhub.backups.progress import Meter, Stage
from memoryhub.backups.rows import load_tables, tally_table
from memoryhub.backups.tables import Schema, UnknownMigration, latest_schema, schema_at
from memoryhub.backups.team import bring_back_team
from memoryhub.erasure.ledger import Entry
from memoryhub.language import query_terms
from memoryhub.models import Memory
from memoryhub.search.entries import index_memories
from memoryhub.search.index import Index, Selection
from memoryhub.search.ranking import rank
from memoryhub.search.scopes import Scope, put_entries
from memoryhub.vocabulary import Status

# What converting or storing a value of the wrong kind or size raises.
_MISFITS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, DataError, ProgrammingError)
SAMPLES_FROM_EACH_END = 3


@dataclass(frozen=True)
class Verification:
    manifest: Manifest
    # The rows that were counted in the scratch database, by table.
    counts: dict[str, int]
    # How many sample recalls were answered.
    recalls: int
    # Those of the ledger inside the file.
    erasures: list[Entry]


class Mismatch(BadBackup):
    """The file reloads, but not as what the snapshot held."""

    def __init__(self, message: str, counts: dict[str, int]) -> None:
        super().__init__(message)
        self.counts = counts


def verify_backup(path: Path, *, key: str = "") -> Verification:
    """Proves that the file restores, or raises a refusal that says why it does not."""
    with exclusively(), reloaded(path, key=key) as (verification, _scratch):
        return verification


@contextmanager
def reloaded(path: Path, *, key: str = "") -> Iterator[tuple[Verification, BaseDatabaseWrapper]]:
    """A scratch database with the file's rows, checked and migrated to today's schema. Needs the backup lock."""
    with ExitStack() as stack:
        with explained(_("Cannot reload the backup into a scratch database")), open_backup(path, key=key) as archive:
            schema, latest = _schema_for(archive.manifest), latest_schema()
            is_older = schema.migrations != latest.migrations
            scratch = stack.enter_context(scratch_database())
            if is_older:
                migrate(scratch, schema)
            with as_default(scratch), _refusing_misfits():
                with transaction.atomic() if is_older else new_tables(scratch, schema):
                    _load(scratch, schema, archive)
                with transaction.atomic():
                    counts = _compare(scratch, schema, archive.manifest)
                erasures = [Entry.model_validate_json(line) for line in archive.ledger_lines() if line.strip()]
            if is_older:
                migrate(scratch, latest)
            with as_default(scratch), _refusing_misfits():
                bring_back_team(archive.manifest.team, snapshot_at=archive.manifest.snapshot_at)
                recalls = recall_samples(archive.manifest.snapshot_at)
        yield Verification(archive.manifest, counts, recalls, erasures), scratch


def _schema_for(manifest: Manifest) -> Schema:
    try:
        schema = schema_at(manifest.migrations)
    except UnknownMigration as unknown:
        message = _("The backup needs the migration %(name)s, from the newer %(program)s; upgrade memoryhub.")
        raise NewerBackup(message % {"name": unknown, "program": manifest.written_by}) from unknown
    expected = {(table.name, table.columns) for table in schema.tables}
    found = {(section.table, section.columns) for section in manifest.sections}
    if not found:
        raise BadBackup(_("The backup holds no tables."))
    if odd := sorted({name for name, _columns in expected ^ found}):
        message = _("The backup does not fit its own schema; missing or different: %(tables)s.")
        raise BadBackup(message % {"tables": ", ".join(odd)})
    return schema


def _load(scratch: BaseDatabaseWrapper, schema: Schema, archive: BackupReader) -> None:
    meter = Meter(Stage.RELOADING, sum(archive.manifest.counts.values()))
    load_tables(scratch, schema.tables, lambda table: meter.counting(archive.lines(table.name)))


@contextmanager
def _refusing_misfits() -> Iterator[None]:
    try:
        yield
    except IntegrityError as error:
        message = _("The backup's rows break a reference or a constraint: %(cause)s.")
        raise BadBackup(message % {"cause": cause_of(error)}) from error
    except _MISFITS as error:
        raise BadBackup(_("The backup is damaged: a row does not fit its table.")) from error


def _compare(scratch: BaseDatabaseWrapper, schema: Schema, manifest: Manifest) -> dict[str, int]:
    meter, tallies = Meter(Stage.COMPARING, sum(manifest.counts.values())), {}
    for table in schema.tables:
        tallies[table.name] = tally_table(scratch, table)
        meter.advance(tallies[table.name].rows)
    counts = {section.label: tallies[section.table].rows for section in manifest.sections}
    differences = [difference_in(section.label, section, tallies[section.table]) for section in manifest.sections]
    if any(differences):
        message = _("The reloaded backup differs from its snapshot: %(differences)s.")
        raise Mismatch(message % {"differences": "; ".join(filter(None, differences))}, counts)
    return counts


def difference_in(table: str, expected: Section | Tally, found: Tally) -> str | None:
    facts = {"table": table, "expected": expected.rows, "found": found.rows}
    if found.rows != expected.rows:
        return _("the count of %(table)s is %(found)d, not %(expected)d") % facts
    if found.digest != expected.digest:
        return _("the count of %(table)s matches, but their digest does not") % facts
    return None


def recall_samples(moment: datetime) -> int:
    """Returns how many were recalled. Call it with the scratch database as the default; it is left as it was."""
    samples = _samples(moment)
    for memory in samples:
        if not _is_recalled(memory, moment):
            message = _("The backup reloads, but the memory %(id)s is not recalled by its own words.")
            raise BadBackup(message % {"id": memory.id})
    return len(samples)


def _samples(moment: datetime) -> list[Memory]:
    """The oldest and the newest, which the primary key finds at once. Some texts have no word to search for."""
    active = Memory.objects.filter(Q(expires_at=None) | Q(expires_at__gt=moment), status=Status.ACTIVE)
    ends = {memory for order in ("id", "-id") for memory in active.order_by(order)[:SAMPLES_FROM_EACH_END]}
    return [memory for memory in ends if query_terms(memory.text)]


def _is_recalled(memory: Memory, moment: datetime) -> bool:
    """Alone in an index of its own: a rival could fairly outrank it, and the cached indexes are the live data's."""
    index = Index()
    with transaction.atomic():
        index_memories(memory.workspace, [memory])
        put_entries(index, Scope(memory.user_id).entries(memory.workspace))
        transaction.set_rollback(True)
    found = rank([index], memory.text, None, Selection(now=moment, tiers=[memory.tier]), limit=1)
    return [match.item_id for match in found] == [memory.id]
