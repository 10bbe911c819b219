from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.db import DataError, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from memoryhub.actions.backups.databases import as_default
from memoryhub.actions.backups.failures import explained
from memoryhub.actions.backups.rows import Lines, load_tables, read_lines, tally_table
from memoryhub.actions.backups.tables import Schema, Table, whole_schema
from memoryhub.actions.backups.verify import difference_in
from memoryhub.actions.locking import moved_sign, refuse_if_moved
from memoryhub.actions.moving.source import find_misfit, last_ids, require_sqlite, sole_connection
from memoryhub.actions.moving.target import claim, database_at, make_empty_tables, make_ready
from memoryhub.archive import Tally
from memoryhub.errors import Invalid, Unavailable

Progress = Callable[[str], None]

_SIGN = """\
This installation has moved to PostgreSQL, so its SQLite file takes no more changes.
Deleting this file goes back to SQLite, without anything that was written since the move.
"""


@dataclass(frozen=True)
class Move:
    source: Path
    # By table. Both databases gave the same.
    tallies: dict[str, Tally]


def move_to_postgresql(url: str, *, progress: Progress) -> Move:
    """Copies every table and verifies the copy, in one transaction. From then on SQLite takes no changes."""
    require_sqlite()
    target, schema = database_at(url), whole_schema()
    with explained("Cannot move"), sole_connection() as source:
        # Under the lock, since this may have waited for another move.
        refuse_if_moved()
        with closing(target), as_default(target), _sign_removed_on_failure(), transaction.atomic():
            claim(target)
            progress("Creating the tables")
            make_empty_tables(target, schema)
            _copy(source, target, schema, progress)
            make_ready(target, schema, last_ids(source))
            tallies = _verify(source, target, schema, progress)
            # Before the commit, so that no crash leaves two databases that both take writes.
            moved_sign().write_text(_SIGN)
    return Move(Path(source.settings_dict["NAME"]), tallies)


@contextmanager
def _sign_removed_on_failure() -> Iterator[None]:
    try:
        yield
    except BaseException:
        moved_sign().unlink(missing_ok=True)
        raise


def _copy(source: BaseDatabaseWrapper, target: BaseDatabaseWrapper, schema: Schema, progress: Progress) -> None:
    begun: list[Table] = []

    def lines_of(table: Table) -> Lines:
        begun.append(table)
        progress(f"Copying {table.name}")
        return read_lines(source, table)

    try:
        load_tables(target, schema.tables, lines_of)
    except DataError as error:
        # PostgreSQL's own words name no row, and may quote the value.
        misfit = find_misfit(source, begun[-1]) or f"a value in {begun[-1].name} does not fit its column"
        raise Invalid(f"Nothing was moved, because PostgreSQL cannot store a row: {misfit}.") from error


def _verify(
    source: BaseDatabaseWrapper, target: BaseDatabaseWrapper, schema: Schema, progress: Progress
) -> dict[str, Tally]:
    tallies, differences = {}, []
    for table in schema.tables:
        progress(f"Verifying {table.name}")
        tallies[table.name] = tally_table(source, table)
        if difference := difference_in(table.name, tallies[table.name], tally_table(target, table)):
            differences.append(difference)
    if differences:
        raise Unavailable(f"Nothing was moved, because the copy differs: {'; '.join(differences)}.")
    return tallies
