"""Stands between a reader and the import, so that damage costs a record or a file and is always reported."""

import logging
import traceback
from collections.abc import Iterable, Iterator

from memoryhub.errors import Refusal, TooLarge
from memoryhub.formats.importing.base import Format, Options
from memoryhub.formats.importing.encoding import DAMAGE
from memoryhub.formats.importing.files import File
from memoryhub.formats.importing.records import (
    ConversationRecord,
    HistoryRecord,
    MemoryRecord,
    Record,
    Rejected,
    Remark,
    gettext_noop,
)

logger = logging.getLogger(__name__)

UNDECODABLE = Remark(gettext_noop("Some of its bytes are not text in the file's encoding."))
SURPRISING = gettext_noop("The rest of this file could not be read as %(format)s.")


def format_of(file: File, formats: Iterable[Format]) -> Format | None:
    for one in formats:
        try:
            if one.recognises(file):
                return one
        except Exception as error:
            _log(one, error)
    return None


def records_of(file: File, found: Format, options: Options) -> Iterator[Record]:
    try:
        for record in found.read(file, options):
            yield Rejected(place=record.place, reason=UNDECODABLE) if _is_damaged(record) else record
    except TooLarge:
        raise
    except Refusal as refusal:
        yield Rejected(place=str(file.path), reason=Remark("%(cause)s", {"cause": str(refusal)}))
    except Exception as error:
        _log(found, error)
        yield Rejected(place=str(file.path), reason=Remark(SURPRISING, {"format": found.label}))


def _is_damaged(record: Record) -> bool:
    waiting: list[object] = []
    if isinstance(record, MemoryRecord | ConversationRecord):
        waiting += [record.fields, record.key]
    elif isinstance(record, HistoryRecord):
        waiting.append(record.line)
    for value in waiting:
        if isinstance(value, str):
            if DAMAGE in value:
                return True
        elif isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, list):
            waiting += value
    return False


def _log(found: Format, error: Exception) -> None:
    # The error's message may quote the file.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    logger.warning("The %s reader met %s at %s:%s", found.name, type(error).__name__, frame.filename, frame.lineno)
