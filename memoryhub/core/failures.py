"""What an entry point tells its caller of an error that nothing raised on purpose."""

import logging
import time
from http import HTTPStatus

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import OperationalError
from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.errors import Invalid, Refusal, TooLarge, Unavailable

logger = logging.getLogger(__name__)

# As SQLite and PostgreSQL name it. A quota shows as a failed write.
NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "53100")
_NOT_MARKS = bytes(set(range(256)) - set(b'",[{'))


class RecentEvent:
    """Whether something has happened in this process within the last half minute, and not been cleared."""

    def __init__(self) -> None:
        self._until = 0.0

    def __bool__(self) -> bool:
        return time.monotonic() < self._until

    def set(self) -> None:
        self._until = time.monotonic() + 30

    def clear(self) -> None:
        self._until = 0.0


out_of_room = RecentEvent()


class Failed(Refusal):
    """Stands in for an unexpected error, whose own message may quote a memory."""

    status = HTTPStatus.INTERNAL_SERVER_ERROR


def known_refusal(error: object) -> Refusal | None:
    match error:
        case Refusal():
            return error
        case RequestDataTooBig():
            return TooLarge(_("The body is larger than %(most)s bytes.") % {"most": limits.BODY_BYTES})
        case TooManyFieldsSent():
            return Invalid(_("The query has too many parameters."))
        case OperationalError(__cause__=cause) if _code_of(cause) in NO_ROOM:
            logger.error("The database's disk is full: %s", error)
            out_of_room.set()
            return Unavailable(_("The database's disk is full. Nothing was saved."))
        case OperationalError():
            logger.error("The database is unavailable: %s", error)
            return Unavailable(_("The database is busy or cannot be reached. Try again shortly."))
    return None


def _code_of(error: object) -> str | None:
    return getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)


def refusal_for(error: object, *, place: str) -> Refusal:
    """Logs an unexpected one, so call it while the error is being handled."""
    if refusal := known_refusal(error):
        return refusal
    logger.exception("Unexpected error in %s", place)
    return Failed(_("Something went wrong. The server's log has more."))


def invalid_json(error: BaseException | None) -> Invalid:
    faults = {RecursionError: _("it is nested too deeply"), UnicodeError: _("it is not UTF-8")}
    fault = next((words for kind, words in faults.items() if isinstance(error, kind)), str(error))
    return Invalid(_("The body is not valid JSON: %(fault)s.") % {"fault": fault})


def refuse_if_too_many_values(body: bytes) -> None:
    """Parsing takes thirty times the size of a body that is all brackets, so this only counts them."""
    most = limits.JSON_BODY_VALUES
    if sum(map(body.count, (b",", b"[", b"{"))) <= most:
        return
    # Escapes go first, so that each quotation mark that is left opens or closes a string.
    marks = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_MARKS)
    if marks.count(b'"') > 4 * most or sum(map(len, marks.split(b'"')[::2])) > most:
        raise TooLarge(_("The body holds more than %(most)s values.") % {"most": most})
