"""Finds or fetches the three files that every model has. ONNX exports are not always to be had."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from memoryhub.errors import Unavailable
from memoryhub.vocabulary import gettext as _

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
JUDGE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
# The adapter and its calibration fit these weights, and a new upload would change every verdict.
REVISIONS = {EMBEDDER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", JUDGE: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce"}

Progress = Callable[[float], None]


def find_model(name: str, model_dir: Path | None) -> Path | None:
    """The folder with all of the model's files. This never touches the network."""
    folders = [model_dir / name, model_dir / name.rpartition("/")[2]] if model_dir else []
    cached = try_to_load_from_cache(name, WEIGHTS, cache_dir=model_dir, revision=REVISIONS.get(name))
    if isinstance(cached, str):
        folders.append(Path(cached).parent)
    return next((folder for folder in folders if all((folder / file).is_file() for file in FILES)), None)


def fetch_model(name: str, model_dir: Path | None, progress: Progress) -> Path:
    """Into `model_dir` if there is one, else into the hub's usual cache. `progress` hears the share that is done."""

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, *, total: int | None = None, initial: int = 0, **_display: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO(), mininterval=1, disable=False)

        def display(self, *_arguments: Any, **_options: Any) -> None:
            if self.total and self.total > 50_000_000:
                progress(self.n / self.total)

    local_dir = model_dir / name if model_dir else None
    try:
        paths = [
            hf_hub_download(name, file, revision=REVISIONS.get(name), local_dir=local_dir, tqdm_class=Reporter)
            for file in FILES
        ]
    # The hub's client raises its own errors, its HTTP library's and the system's.
    except Exception as error:
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        raise Unavailable(_("Cannot fetch the model %(name)s: %(cause)s") % {"name": name, "cause": cause}) from error
    return Path(paths[-1]).parent
