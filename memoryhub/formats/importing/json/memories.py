"""Memories in JSON. A date field is read like a table's column: its order is stated, settled or asked about."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from memoryhub.formats.importing.base import Options
from memoryhub.formats.importing.json.fields import DATE_FIELDS, as_metadata, finished, moment
from memoryhub.formats.importing.records import MemoryRecord, Record
from memoryhub.formats.importing.tables.date_columns import DateColumn
from memoryhub.formats.importing.tables.rows import Row, Table


class _Dates(Table):
    def place_of(self, row: Row) -> str:
        return row.cells[-1]


def dated(records: Callable[[], Iterator[Record]], options: Options) -> Iterator[Record]:
    """Finishes the records. They are read a second time only if some date leaves its order open."""
    table = _Dates("", lambda: (_row(record) for record in records() if isinstance(record, MemoryRecord)))
    columns = [DateColumn(table, at=at, name=name, stated=options.date_order) for at, name in enumerate(DATE_FIELDS)]
    for record in records():
        if isinstance(record, MemoryRecord):
            yield from finished(_with_dates(record, columns))
        else:
            yield record
    for column in columns:
        yield from column.loose_ends()


def _row(record: MemoryRecord) -> Row:
    return Row(0, [*(str(record.fields.get(name) or "") for name in DATE_FIELDS), record.place])


def _with_dates(record: MemoryRecord, columns: list[DateColumn]) -> MemoryRecord:
    fields = dict(record.fields)
    for column in columns:
        if raw := fields.pop(column.name, None):
            if found := moment(raw) or column.date_in(_row(record)):
                fields[column.name] = found
            else:
                fields["metadata"] = as_metadata(fields.get("metadata")) | {column.name: raw}
    return replace(record, fields=fields)
