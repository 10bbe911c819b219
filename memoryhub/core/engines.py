"""This process's models: one copy of each, loaded on first use.

A model whose files are not there yet is None. One that is there and will not load raises `Unavailable`.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Generic, TypeVar
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import translation

from memoryhub.core.stored_errors import translated
from memoryhub.environment import EndpointSettings
from memoryhub.errors import Unavailable
from memoryhub.inference.endpoint import Endpoint
from memoryhub.inference.files import EMBEDDER, find_model
from memoryhub.inference.local import QUERY_ADAPTER, Embedder, Judge, Reader, Reranker
from memoryhub.inference.sifter import Sifter
from memoryhub.inference.vectors import Embed

Model = TypeVar("Model")

RETRY_SECONDS = 300


class _Slot(Generic[Model]):
    def __init__(self, load: Callable[[Path], Model]) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._model: Model | None = None
        self._failure = ""
        self._next_try = 0.0

    def get(self, name: str) -> Model | None:
        with self._lock:
            if self._model is None and time.monotonic() >= self._next_try and (folder := folder_of(name)):
                try:
                    # A failure is kept for readers of any language.
                    with translation.override(None):
                        self._model = self._load(folder)
                except Unavailable as refusal:
                    self._failure, self._next_try = str(refusal), time.monotonic() + RETRY_SECONDS
            if self._model is None and self._failure:
                raise Unavailable(translated(self._failure))
            return self._model


# 8-bit integers double an embedder's speed, but only the default one is known to stay accurate in them.
_embedder = _Slot(lambda folder: Embedder(folder, in_int8=has_default_embedder()))
_judge, _reader, _sifter = _Slot(Judge), _Slot(Reader), _Slot(Sifter)
_query_embedder, _reranker = _Slot(partial(Embedder, adapter=QUERY_ADAPTER)), _Slot(Reranker)


def embedder() -> Embed | None:
    endpoint = _embedding_endpoint()
    return endpoint.embed if endpoint else _embedder.get(settings.EMBEDDING_MODEL)


def query_embedder() -> Embed | None:
    """Only the default embedder has an adapter for queries."""
    return (_query_embedder.get(EMBEDDER) if has_default_embedder() else None) or embedder()


def judge() -> Judge | None:
    return _judge.get(settings.JUDGE_MODEL)


def reader() -> Reader | None:
    """None also if it will not load: the tagger then screens alone, and writes go on."""
    with suppress(Unavailable):
        return _reader.get(settings.JUDGE_MODEL)
    return None


def sifter() -> Sifter | None:
    """None also if it will not load: a sentence's words then decide alone."""
    with suppress(Unavailable):
        return _sifter.get(settings.JUDGE_MODEL)
    return None


def reranker() -> Reranker | None:
    """None also if it will not load, or beside another embedder, whose cosines it was not weighed against."""
    with suppress(Unavailable):
        return _reranker.get(settings.JUDGE_MODEL) if has_default_embedder() else None
    return None


def warm_up() -> None:
    """Loads what requests need as soon as its files are there, so that no recall or write has to wait for that."""
    with suppress(Unavailable):
        embedder()
        query_embedder()
    reader()
    sifter()
    reranker()


def chat() -> Endpoint | None:
    return _endpoint(settings.ENDPOINT) if settings.ENDPOINT and settings.ENDPOINT.chat_model else None


def vector_space() -> str:
    """Vectors can be compared only with others that have the same name here."""
    chosen = settings.ENDPOINT
    if chosen and chosen.embedding_model:
        # Two servers can mean different things by one name.
        return f"{chosen.embedding_model}@{urlsplit(chosen.url).netloc.rpartition('@')[2]}"
    return settings.EMBEDDING_MODEL


def has_embedder() -> bool:
    """Without loading it."""
    return bool(_embedding_endpoint() or folder_of(settings.EMBEDDING_MODEL))


def has_default_embedder() -> bool:
    return vector_space() == EMBEDDER


def embeds_locally() -> bool:
    return not _embedding_endpoint() and has_embedder()


def has_judge() -> bool:
    return has_embedder() and folder_of(settings.JUDGE_MODEL) is not None


def local_models() -> list[str]:
    """The names of those that this installation uses, most needed first."""
    embedding = [] if _embedding_endpoint() else [settings.EMBEDDING_MODEL]
    return [*embedding, settings.JUDGE_MODEL]


def folder_of(name: str) -> Path | None:
    return find_model(name, settings.MODEL_DIR)


def _embedding_endpoint() -> Endpoint | None:
    return _endpoint(settings.ENDPOINT) if settings.ENDPOINT and settings.ENDPOINT.embedding_model else None


@cache
def _endpoint(chosen: EndpointSettings) -> Endpoint:
    return Endpoint(chosen.url, key=chosen.key, embedding_model=chosen.embedding_model, chat_model=chosen.chat_model)
