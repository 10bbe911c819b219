"""Gets the local models onto this machine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from django.conf import settings
from filelock import FileLock

from memoryhub import engines
from memoryhub.errors import Unavailable
from memoryhub.inference.files import fetch_model
from memoryhub.models import ModelReport

Report = Callable[[str, float], None]


def fetch_models(report: Report = lambda name, share: None, *, into_model_dir: bool = False) -> None:
    """Fetches those that are missing. MEMORYHUB_MODEL_DIR is only read, unless `into_model_dir` says otherwise."""
    for name in engines.local_models():
        # A second process waits here for the first one's download, and then finds the files.
        with FileLock(settings.DATA_DIR / "models.lock"):
            if not engines.folder_of(name):
                if settings.MODEL_DIR and not into_model_dir:
                    continue
                _fetch(name, report)


def _fetch(name: str, report: Report) -> None:
    _note_progress(name, report, 0.0)
    with reporting_failures(name):
        fetch_model(name, settings.MODEL_DIR, partial(_note_progress, name, report))


def _note_progress(name: str, report: Report, share: float) -> None:
    ModelReport(name=name, share_done=share).save()
    report(name, share)


@contextmanager
def reporting_failures(name: str) -> Iterator[None]:
    """Lets the pages say that a model is there and does not work, until it works again."""
    try:
        yield
    except Unavailable as refusal:
        ModelReport(name=name, error=str(refusal)).save()
        raise
    ModelReport.objects.filter(name=name).delete()
