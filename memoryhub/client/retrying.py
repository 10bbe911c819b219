"""What becomes of one try: another after a pause, an error, or an answer."""

import random
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import httpx2
from pydantic import ValidationError

from memoryhub.client.errors import ConnectionFailed, TimedOut, error_for
from memoryhub.client.results import Problem

PASSING_STATUSES = (
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)
FIRST_PAUSE = 0.5
MOST_DOUBLINGS = 4
LONGEST_RETRY_AFTER = 60.0

Outcome = httpx2.Response | httpx2.RequestError


def pause_after(outcome: Outcome, *, retried: int) -> float | None:
    """The seconds to wait before the next try, or None if there should be none."""
    if isinstance(outcome, httpx2.Response):
        if outcome.status_code not in PASSING_STATUSES:
            return None
        if (asked := _retry_after(outcome)) is not None:
            return asked if asked <= LONGEST_RETRY_AFTER else None
    # Random, so that agents which failed together do not return together.
    return random.uniform(0.5, 1) * FIRST_PAUSE * 2.0 ** min(retried, MOST_DOUBLINGS)


def answer_from(outcome: Outcome, *, url: str) -> httpx2.Response:
    """Raises unless the try succeeded."""
    if isinstance(outcome, httpx2.TimeoutException):
        raise TimedOut(f"The hub at {url} did not answer in time.") from outcome
    if isinstance(outcome, httpx2.RequestError):
        raise ConnectionFailed(f"No answer from the hub at {url}: {outcome!r}") from outcome
    if not outcome.is_success:
        raise error_for(outcome.status_code, _detail(outcome, url), _retry_after(outcome))
    return outcome


def _detail(response: httpx2.Response, url: str) -> str:
    if response.is_redirect:
        return f"{url} redirects elsewhere, and the token is not sent on. Give the client the hub's final address."
    try:
        return Problem.model_validate_json(response.content).detail
    except ValidationError:
        # A proxy's error page may echo the request, token and all.
        return f"{httpx2.codes.get_reason_phrase(response.status_code) or 'Refused'} at {url}."


def _retry_after(response: httpx2.Response) -> float | None:
    """The header holds seconds or a date."""
    value = response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(value)
        return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None
