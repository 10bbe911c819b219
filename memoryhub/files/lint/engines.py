"""The local models, behind the cache. One is loaded only when it is asked something new."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar

from platformdirs import user_cache_path

from memoryhub import inference, language
from memoryhub.environment import Paths
from memoryhub.errors import Unavailable
from memoryhub.files.lint.cache import Cache
from memoryhub.inference.files import EMBEDDER, FILES, JUDGE, fetch_model, find_model
from memoryhub.inference.vectors import Floats

if TYPE_CHECKING:
    from memoryhub.inference.local import Embedder, Judge, Reader

Model = TypeVar("Model")

CACHE_VARIABLE = "XDG_CACHE_HOME"


class Engines:
    """Making one raises `Unavailable` if a model's files cannot be had, and using it if they will not load."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        model_dir = Paths.read().model_dir
        self._folders = {name: _folder_of(name, model_dir, tell) for name in (EMBEDDER, JUDGE)}
        path = user_cache_path("memoryhub", appauthor=False) / "lint.sqlite3"
        self._cache = Cache(path, version=_version_of(list(self._folders.values())))

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._cache.answers("embedder", texts, lambda new: self._embedder(new))

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return self._cache.answers("judge", pairs, lambda new: self._judge(new))

    def read(self, texts: Sequence[str]) -> Floats:
        return self._cache.answers("reader", texts, lambda new: self._reader(new))

    @cached_property
    def _embedder(self) -> "Embedder":
        from memoryhub.inference.local import Embedder

        return _loaded(Embedder, self._folders[EMBEDDER])

    @cached_property
    def _judge(self) -> "Judge":
        from memoryhub.inference.local import Judge

        return _loaded(Judge, self._folders[JUDGE])

    @cached_property
    def _reader(self) -> "Reader":
        from memoryhub.inference.local import Reader

        return _loaded(Reader, self._folders[JUDGE])


def _folder_of(name: str, model_dir: Path | None, tell: Callable[[str], None]) -> Path:
    if folder := find_model(name, model_dir):
        return folder
    if model_dir:
        raise Unavailable(f"MEMORYHUB_MODEL_DIR does not hold {name}.")
    tell(f"Fetching {name} (some 500 MB), once.")
    return fetch_model(name, None, partial(_tell_tenths, tell, set()))


def _tell_tenths(tell: Callable[[str], None], told: set[int], share: float) -> None:
    if (tenths := int(share * 10)) and tenths not in told:
        told.add(tenths)
        tell(f"{tenths * 10}%")


def _version_of(folders: Sequence[Path]) -> str:
    """Of all that an answer depends on. Whatever is made of the answers is worked out anew in each run."""
    digest = sha256(" ".join(map(version, ("onnxruntime", "tokenizers", "sentencepiece", "opencc"))).encode())
    for file in (folder / name for folder in folders for name in FILES):
        digest.update(ascii((file.resolve(), file.stat().st_size, file.stat().st_mtime_ns)).encode())
    for package in (inference, language):
        for file in sorted(filter(Path.is_file, Path(package.__path__[0]).iterdir())):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _loaded(load: Callable[[Path], Model], folder: Path) -> Model:
    """A model's graph is kept in the cache folder. If that is damaged or unwritable, it is built for this run alone."""
    try:
        return load(folder)
    except Unavailable:
        usual = os.environ.get(CACHE_VARIABLE, "")
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            os.environ[CACHE_VARIABLE] = scratch
            try:
                return load(folder)
            finally:
                os.environ[CACHE_VARIABLE] = usual
