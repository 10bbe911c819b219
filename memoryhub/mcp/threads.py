"""Takes work from the event loop to the threads in which Django runs."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Executor
from http import HTTPStatus
from typing import TypeVar

from django.conf import settings
from django.db import OperationalError, close_old_connections
from django.utils import translation

from memoryhub.errors import Refusal, Unavailable

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


class Failed(Refusal):
    """Stands in for an unexpected error, whose own message may quote a memory."""

    status = HTTPStatus.INTERNAL_SERVER_ERROR


async def in_thread(threads: Executor, work: Callable[[], Result]) -> Result:
    """Raises nothing but refusals."""
    return await asyncio.get_running_loop().run_in_executor(threads, _as_a_request, work)


def _as_a_request(work: Callable[[], Result]) -> Result:
    """Like a request, it reuses the thread's database connection unless that is old or broken."""
    try:
        close_old_connections()
        with translation.override(settings.LANGUAGE_CODE):
            return work()
    except Refusal:
        raise
    except OperationalError as error:
        logger.error("The database is unavailable: %s", error)
        raise Unavailable("The database is busy or cannot be reached. Try again shortly.") from None
    except Exception:
        logger.exception("Unexpected error in an MCP request")
        raise Failed("Something went wrong. The server's log has more.") from None
    finally:
        close_old_connections()
