"""Whatever goes wrong at the hub, or on the way there, is a `HubError`."""

from http import HTTPStatus


class HubError(Exception):
    pass


class ConnectionFailed(HubError):
    """No answer came. A write may or may not have been carried out."""


class TimedOut(ConnectionFailed):
    pass


class StatusError(HubError):
    """The hub, or a proxy before it, said no. `detail` names the cause."""

    def __init__(self, status: int, detail: str, retry_after: float | None = None) -> None:
        super().__init__(status, detail, retry_after)
        self.status, self.detail, self.retry_after = status, detail, retry_after

    def __str__(self) -> str:
        return f"{self.status}: {self.detail}"


class Unauthenticated(StatusError):
    """The token is unknown or has been revoked."""


class Forbidden(StatusError):
    """The token's role or pin does not allow it."""


class NotFound(StatusError):
    """There is no such id, or it is not this token's to see."""


class Conflict(StatusError):
    """It has changed since it was read."""


class AnswerErased(StatusError):
    """The write was carried out on an earlier try, and an erasure has since removed its answer. Do not repeat it."""


class Invalid(StatusError):
    """The request is malformed or too large, or holds a secret. Nothing was written."""


class RateLimited(StatusError):
    pass


class ServerError(StatusError):
    pass


_BY_STATUS: dict[int, type[StatusError]] = {
    HTTPStatus.BAD_REQUEST: Invalid,
    HTTPStatus.UNAUTHORIZED: Unauthenticated,
    HTTPStatus.FORBIDDEN: Forbidden,
    HTTPStatus.NOT_FOUND: NotFound,
    HTTPStatus.CONFLICT: Conflict,
    HTTPStatus.GONE: AnswerErased,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: Invalid,
    HTTPStatus.UNPROCESSABLE_ENTITY: Invalid,
    HTTPStatus.TOO_MANY_REQUESTS: RateLimited,
}


def error_for(status: int, detail: str, retry_after: float | None = None) -> StatusError:
    kind = ServerError if status >= HTTPStatus.INTERNAL_SERVER_ERROR else _BY_STATUS.get(status, StatusError)
    return kind(status, detail, retry_after)
