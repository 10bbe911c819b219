"""The ways in which memoryhub says no. Each entry point renders them in its own manner."""

from collections.abc import Mapping
from http import HTTPStatus
from uuid import UUID


class Refusal(Exception):
    """An expected failure, whose message names the cause and is fit to show."""

    status = HTTPStatus.BAD_REQUEST
    headers: Mapping[str, str] = {}


class Unauthenticated(Refusal):
    status = HTTPStatus.UNAUTHORIZED
    headers = {"WWW-Authenticate": "Bearer"}


class Forbidden(Refusal):
    status = HTTPStatus.FORBIDDEN


class NotFound(Refusal):
    status = HTTPStatus.NOT_FOUND


class Outdated(Refusal):
    """The request was made for a state that no longer holds."""

    status = HTTPStatus.CONFLICT


class InTheWay(Outdated):
    """A memory prevents the change. The message has its id, and a page links to it instead."""

    def __init__(self, message: str, *, memory_id: UUID) -> None:
        super().__init__(message)
        self.memory_id = memory_id


class TooLarge(Refusal):
    status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE


class Invalid(Refusal):
    status = HTTPStatus.UNPROCESSABLE_ENTITY


class SecretFound(Invalid):
    can_be_overruled = True


class TooMany(Refusal):
    status = HTTPStatus.TOO_MANY_REQUESTS

    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.headers = {"Retry-After": str(retry_after)}


class Unavailable(Refusal):
    """Something that memoryhub needs is missing, busy or badly set up."""

    status = HTTPStatus.SERVICE_UNAVAILABLE


class Outage(Unavailable):
    """A server cannot be used for now, whatever it is asked."""

    def __init__(self, message: str, *, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Postponed(Unavailable):
    """A job must wait for at least so many seconds. However often it does, that is no failed attempt."""

    def __init__(self, message: str, *, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Paused(Unavailable):
    """A restore is replacing the data. Nothing was written, and the same request can be sent again."""

    headers = {"Retry-After": "5"}
