import asyncio
import hashlib

import httpx2
import pytest
from a2wsgi import WSGIMiddleware
from django.core.handlers.wsgi import WSGIRequest
from django.urls import reverse

from memoryhub import asgi, limits

MOST = limits.UPLOAD_BYTES + asgi.MULTIPART_OVERHEAD


@pytest.fixture(autouse=True)
def _django_answers_with_the_files_digest(monkeypatch):
    def digest(environ, start_response):
        request = WSGIRequest(environ)
        answer = b"".join(hashlib.file_digest(file, "sha256").digest() for file in request.FILES.values())
        request.close()
        start_response("200 OK", [])
        return [answer]

    monkeypatch.setattr(asgi, "upload_application", WSGIMiddleware(digest))


def post(slug="harbour", **options):
    async def send():
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(asgi.application)) as client:
            return await client.post("http://testserver" + reverse("imports", args=[slug]), **options)

    return asyncio.run(send())


async def never_read():
    pytest.fail("The body was read.")
    yield b""


@pytest.mark.parametrize("slug", ["harbour", "港口"])
def test_an_upload_larger_than_any_other_body_arrives_whole(slug):
    content = b"Ann likes tea\n" * (limits.BODY_BYTES // 13)

    response = post(slug=slug, files={"file": ("notes.txt", content)})

    assert response.content == hashlib.sha256(content).digest()


def test_an_upload_at_the_limit_is_passed_on_unread():
    assert post(content=never_read(), headers={"Content-Length": str(MOST)}).status_code == 200


def test_an_upload_past_the_limit_is_refused_unread():
    response = post(content=never_read(), headers={"Content-Length": str(MOST + 1)})

    assert response.status_code == 413
    assert "512 MB" in response.text


def test_an_upload_of_unknown_length_is_refused_unread():
    response = post(content=never_read())

    assert response.status_code == 411
    assert "Content-Length" in response.text


@pytest.mark.parametrize("asking", [{"Accept-Language": "zh-TW"}, {"Cookie": "memoryhub_language=zh-hant"}])
def test_an_upload_is_refused_in_the_senders_language(asking):
    response = post(content=never_read(), headers={"Content-Length": str(MOST + 1), **asking})

    assert response.text.startswith("上傳的內容超過 512 MB。")
