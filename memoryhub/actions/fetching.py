"""Gets the local models onto this machine."""

from collections.abc import Callable
from functools import partial

from django.conf import settings
from filelock import FileLock

from memoryhub import engines
from memoryhub.errors import Unavailable
from memoryhub.inference.files import fetch_model
from memoryhub.models import Download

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
            Download.objects.filter(name=name).delete()


def _fetch(name: str, report: Report) -> None:
    _note_progress(name, report, 0.0)
    try:
        fetch_model(name, settings.MODEL_DIR, partial(_note_progress, name, report))
    except Unavailable as refusal:
        Download.objects.filter(name=name).update(error=str(refusal))
        raise


def _note_progress(name: str, report: Report, share: float) -> None:
    Download(name=name, share_done=share).save()
    report(name, share)
