"""Fetches the local models, and tells pages when only keywords and rules serve."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from filelock import FileLock

from memoryhub.core import engines
from memoryhub.core.stored_errors import translated
from memoryhub.errors import Unavailable
from memoryhub.inference.files import fetch_model
from memoryhub.models import ModelReport, Workspace

Report = Callable[[str, float], None]


@dataclass(frozen=True)
class ModelState:
    name: str
    is_ready: bool
    share_done: float | None
    """While it is being fetched."""
    error: str


@dataclass(frozen=True)
class EngineStatus:
    models: list[ModelState]
    reads_model_dir: bool
    endpoint_embeds: bool
    endpoint_chats: bool
    endpoint_error: str

    @property
    def searches_by_meaning(self) -> bool:
        return (self.endpoint_embeds and not self.endpoint_error) or self._has(settings.EMBEDDING_MODEL)

    @property
    def judges(self) -> bool:
        return self.searches_by_meaning and self._has(settings.JUDGE_MODEL)

    @property
    def fetching(self) -> ModelState | None:
        return next((model for model in self.models if model.share_done is not None), None)

    @property
    def error(self) -> str:
        return next((model.error for model in self.models if model.error), self.endpoint_error)

    def _has(self, name: str) -> bool:
        return any(model.name == name and model.is_ready for model in self.models)


@dataclass(frozen=True)
class QueueSizes:
    """How many memories and turns wait at each stage."""

    to_compare: int
    to_embed: int
    to_judge: int


def engine_status() -> EngineStatus:
    """It loads no model."""
    present = {name: engines.folder_of(name) is not None for name in engines.local_models()}
    is_switched_off = settings.MODEL_DIR and not settings.ENDPOINT and not any(present.values())
    reports = {} if is_switched_off else ModelReport.objects.in_bulk()
    models = []
    for name, has_files in present.items():
        report = reports.get(name, ModelReport())
        share = report.share_done if report.name and not report.error and not has_files else None
        models.append(ModelState(name, has_files and not report.error, share, translated(report.error)))
    endpoint, space = settings.ENDPOINT, engines.vector_space()
    return EngineStatus(
        models,
        reads_model_dir=settings.MODEL_DIR is not None,
        endpoint_embeds=bool(endpoint and endpoint.embedding_model),
        endpoint_chats=bool(endpoint and endpoint.chat_model),
        endpoint_error=translated(reports[space].error) if space in reports.keys() - present.keys() else "",
    )


def judge_works() -> bool:
    """The local judge is there, and neither it nor the embedder has failed. It loads no model."""
    reports = ModelReport.objects.filter(name__in=(settings.JUDGE_MODEL, engines.vector_space()))
    return engines.has_judge() and not reports.exclude(error="").exists()


def queue_sizes(workspace: Workspace, *, up_to: int | None = None) -> QueueSizes:
    def count(line: str) -> int:
        return workspace.search_entries.filter(**{line: True})[:up_to].count()

    to_judge = count("awaits_judging") + count("awaits_rejudging")
    return QueueSizes(count("awaits_comparison"), count("awaits_embedding"), min(to_judge, up_to or to_judge))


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
    # Looking first spares SQLite a write.
    if (report := ModelReport.objects.filter(name=name)).exists():
        report.delete()
