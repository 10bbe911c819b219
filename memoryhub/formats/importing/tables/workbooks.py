"""The sheets of an xlsx workbook."""

import io
import shutil
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from functools import partial
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from memoryhub.formats.importing.archives import ZIP_ERRORS, ZIP_MARK
from memoryhub.formats.importing.files import File
from memoryhub.formats.importing.records import Remark, gettext_noop
from memoryhub.formats.importing.tables.rows import Row, Table

SUFFIXES = (".xlsx", ".xlsm")
OLE_MARK = b"\xd0\xcf\x11\xe0"
LAST_ROW = 1_048_576
IN_MEMORY_BYTES = 8 * 2**20

BROKEN = Remark(gettext_noop("This workbook is damaged or incomplete."))
OLD_OR_LOCKED = Remark(gettext_noop("This workbook has a password or is in the old xls format. Save it as plain xlsx."))

# openpyxl warns of styles and extensions that it would lose on saving.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


class Unreadable(Exception):
    def __init__(self, reason: Remark) -> None:
        self.reason = reason


def is_workbook(file: File) -> bool:
    if file.starts_with(OLE_MARK):
        return file.path.suffix.lower() in (*SUFFIXES, ".xls")
    if not file.starts_with(ZIP_MARK):
        return False
    if file.path.suffix.lower() in SUFFIXES:
        return True
    with file.open() as stream, ZipFile(stream) as archive:
        return "xl/workbook.xml" in archive.namelist()


@contextmanager
def sheets_in(file: File) -> Iterator[tuple[list[Table], list[Table]]]:
    """The visible sheets, and the hidden ones."""
    # It takes a third of a second to load, which every command would pay.
    from openpyxl import load_workbook

    if file.starts_with(OLE_MARK):
        raise Unreadable(OLD_OR_LOCKED)
    # A workbook is read by seeking, which is slow within another archive.
    with file.open() as stream, SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
        shutil.copyfileobj(stream, copy)
        _measure(file, copy)
        with closing(load_workbook(copy, read_only=True, data_only=True, keep_links=False)) as book:
            visible: list[Table] = []
            hidden: list[Table] = []
            for sheet in book.worksheets:
                place = f"{file.path}[{sheet.title}]" if len(book.worksheets) > 1 else str(file.path)
                table = Table(place, partial(_rows, sheet), has_positions=True)
                (visible if sheet.sheet_state == "visible" else hidden).append(table)
            yield visible, hidden


def _measure(file: File, stream: IO[bytes]) -> None:
    try:
        archive = ZipFile(stream)
    except ZIP_ERRORS:
        raise Unreadable(BROKEN) from None
    with archive:
        if file.allowance.measure(archive, packed_bytes=stream.seek(0, io.SEEK_END)):
            raise Unreadable(BROKEN)


def _rows(sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    # Some programs declare a sheet's size wrongly.
    sheet.reset_dimensions()
    for number, values in enumerate(islice(sheet.iter_rows(values_only=True), LAST_ROW), 1):
        cells = [unescape(_shown(value)).strip().replace("\r\n", "\n") if value is not None else "" for value in values]
        if any(cells):
            yield Row(number, cells)


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
