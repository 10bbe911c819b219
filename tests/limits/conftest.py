import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from django.db import connections

from memoryhub import asgi


@pytest.fixture
def send(transactional_db, monkeypatch):
    """Sends a request to the whole application, in this process."""

    async def exchange(method, path, **options):
        transport = httpx2.ASGITransport(asgi.application)
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.request(method, path, **options)

    with ThreadPoolExecutor(1) as thread:
        for application in (asgi.django_application, asgi.upload_application):
            monkeypatch.setattr(application, "executor", thread)
        yield lambda method, path, **options: asyncio.run(exchange(method, path, **options))
        thread.submit(connections.close_all).result()
