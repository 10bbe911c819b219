import inspect

import httpx2
import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections

from memoryhub.client import AsyncClient, Client

URL = "http://testserver"


class InProcess(httpx2.WSGITransport, httpx2.AsyncBaseTransport):
    """Hands both clients' requests to Django.

    Run async code with `asgiref.sync.async_to_sync`, which keeps Django in the test's thread and transaction.
    """

    def handle_request(self, request):
        # As in Django's own test client: closing the connection would end the test's transaction.
        for signal in (request_started, request_finished):
            signal.disconnect(close_old_connections)
        try:
            response = super().handle_request(request)
            return httpx2.Response(response.status_code, headers=response.headers, content=response.read())
        finally:
            for signal in (request_started, request_finished):
                signal.connect(close_old_connections)

    async def handle_async_request(self, request):
        return await sync_to_async(self.handle_request)(request)


@pytest.fixture
def transport(db):
    return InProcess(WSGIHandler())


@pytest.fixture
def connect(transport):
    """Gives a `Client` for one of the cast."""
    return lambda caller, **options: Client(URL, caller.token, **{"transport": transport, **options})


@pytest.fixture
def connect_async(transport):
    return lambda caller, **options: AsyncClient(URL, caller.token, **{"transport": transport, **options})


class Awaited:
    """Lets a plain test drive an `AsyncClient`."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, name):
        async def call(*args, **kwargs):
            result = getattr(self.client, name)(*args, **kwargs)
            return [item async for item in result] if inspect.isasyncgen(result) else await result

        return async_to_sync(call)


@pytest.fixture(params=["sync", "async"])
def client_of(request, connect, connect_async):
    return connect if request.param == "sync" else lambda caller: Awaited(connect_async(caller))


@pytest.fixture
def scribe(client_of, agent):
    return client_of(agent)
