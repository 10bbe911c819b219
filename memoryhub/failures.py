"""What any door tells its caller of an error that no action raised on purpose."""

import logging
from http import HTTPStatus

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import OperationalError
from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.errors import Invalid, Refusal, TooLarge, Unavailable

logger = logging.getLogger(__name__)


class Failed(Refusal):
    """Stands in for an unexpected error, whose own message may quote a memory."""

    status = HTTPStatus.INTERNAL_SERVER_ERROR


def known_refusal(error: object) -> Refusal | None:
    match error:
        case Refusal():
            return error
        case RequestDataTooBig():
            return TooLarge(f"The body is larger than {limits.BODY_BYTES} bytes.")
        case TooManyFieldsSent():
            return Invalid("The query has too many parameters.")
        case OperationalError():
            logger.error("The database is unavailable: %s", error)
            return Unavailable(_("The database is busy or cannot be reached. Try again shortly."))
    return None


def refusal_for(error: object, *, place: str) -> Refusal:
    """Logs an unexpected one, so call it while the error is being handled."""
    if refusal := known_refusal(error):
        return refusal
    logger.exception("Unexpected error in %s", place)
    return Failed("Something went wrong. The server's log has more.")


def invalid_json(error: BaseException | None) -> Invalid:
    faults = {RecursionError: "it is nested too deeply", UnicodeError: "it is not UTF-8"}
    fault = next((words for kind, words in faults.items() if isinstance(error, kind)), str(error))
    return Invalid(f"The body is not valid JSON: {fault}.")
