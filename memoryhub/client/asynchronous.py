from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import httpx2
from anyio import sleep

from memoryhub.client import oversight, routes
from memoryhub.client.base import RETRIES, TIMEOUT, BaseClient, Outcome, answer_from, described_as
from memoryhub.client.calls import Call, Exchange, Listing
from memoryhub.proxies import is_on_this_machine

P = ParamSpec("P")
T = TypeVar("T")


def _method(route: Callable[P, Exchange[T]]) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(route(*args, **kwargs))

    return described_as(route, method)


def _iterator(route: Callable[P, Listing[T]]) -> Callable[Concatenate["AsyncClient", P], AsyncIterator[T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        rest: Listing[T] | None = route(*args, **kwargs)
        while rest:
            items, rest = await self._run(rest.read_page())
            for item in items:
                yield item

    return described_as(route, method)


class AsyncClient(BaseClient[httpx2.AsyncClient]):
    """`Client` for `async` code: its methods are awaited, and its lists are read with `async for`."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float | httpx2.Timeout | None = TIMEOUT,
        retries: int = RETRIES,
        transport: httpx2.AsyncBaseTransport | None = None,
    ) -> None:
        super().__init__(url, token, retries)
        if transport is None and is_on_this_machine(self.url):
            # Given a transport, httpx2 reads no proxy settings, and so cannot fail on them either.
            transport = httpx2.AsyncHTTPTransport()
        self._http = httpx2.AsyncClient(timeout=timeout, transport=transport, follow_redirects=False)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _run(self, exchange: Exchange[T]) -> T:
        try:
            call = next(exchange)
            while True:
                call = exchange.send(await self._send(call))
        except StopIteration as end:
            result: T = end.value
            return result

    async def _send(self, call: Call) -> httpx2.Response:
        request, retried = self._request_for(call), 0
        while (pause := self._pause_after(outcome := await self._try(request), retried)) is not None:
            await sleep(pause)
            retried += 1
        return answer_from(outcome, url=self.url)

    async def _try(self, request: httpx2.Request) -> Outcome:
        try:
            return await self._http.send(request)
        except httpx2.RequestError as error:
            return error

    request = _method(routes.request)

    remember = _method(routes.remember)
    remember_all = _method(routes.remember_all)
    get = _method(routes.get)
    list = _iterator(routes.list_memories)
    update = _method(routes.update)
    forget = _method(routes.forget)
    versions = _iterator(routes.versions)
    signal = _method(routes.signal)
    signals = _iterator(routes.signals)
    usage = _method(routes.usage)

    recall = _method(routes.recall)
    context = _method(routes.context)
    identity = _method(routes.identity)
    soul = _method(routes.soul)

    archive = _method(routes.archive)
    conversation = _method(routes.conversation)
    conversations = _iterator(routes.conversations)
    turns = _iterator(routes.turns)
    delete_conversation = _method(routes.delete_conversation)
    request_drafts = _method(routes.request_drafts)

    proposal = _method(routes.proposal)
    proposals = _iterator(routes.proposals)
    propose = _method(routes.propose)
    decide = _method(routes.decide)
    undo = _method(routes.undo)
    assign = _method(oversight.assign)
    snooze = _method(oversight.snooze)
    wake = _method(oversight.wake)
    comment = _method(oversight.comment)
    comments = _iterator(oversight.comments)
    decide_all = _method(oversight.decide_all)
    batch = _method(oversight.batch)
    undo_batch = _method(oversight.undo_batch)
    roll_back = _method(oversight.roll_back)
    order_identity = _method(oversight.order_identity)

    policy = _method(oversight.policy)
    update_policy = _method(oversight.update_policy)
    preview_rewind = _method(oversight.preview_rewind)
    rewind = _method(oversight.rewind)
    undo_change = _method(oversight.undo_change)
    preview_withdrawal = _method(oversight.preview_withdrawal)
    withdraw = _method(oversight.withdraw)
    withdrawal = _method(oversight.withdrawal)
    undo_withdrawal = _method(oversight.undo_withdrawal)
    preview_erasure = _method(oversight.preview_erasure)
    preview_user_erasure = _method(oversight.preview_user_erasure)
    erase_user = _method(oversight.erase_user)
    erasures = _iterator(oversight.erasures)
    audit = _iterator(oversight.audit)
