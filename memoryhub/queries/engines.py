"""What the models are doing, for pages that must say when only keywords and rules serve."""

from dataclasses import dataclass

from django.conf import settings

from memoryhub import engines
from memoryhub.models import Download, Workspace


@dataclass(frozen=True)
class ModelState:
    name: str
    is_present: bool
    share_done: float | None
    """While it is being fetched."""
    error: str


@dataclass(frozen=True)
class EngineStatus:
    models: list[ModelState]
    reads_model_dir: bool
    endpoint_embeds: bool
    endpoint_chats: bool

    @property
    def searches_by_meaning(self) -> bool:
        return self.endpoint_embeds or self._has(settings.EMBEDDING_MODEL)

    @property
    def judges(self) -> bool:
        return self.searches_by_meaning and self._has(settings.JUDGE_MODEL)

    @property
    def fetching(self) -> ModelState | None:
        return next((model for model in self.models if model.share_done is not None), None)

    @property
    def error(self) -> str:
        return next((model.error for model in self.models if model.error), "")

    def _has(self, name: str) -> bool:
        return any(model.name == name and model.is_present for model in self.models)


@dataclass(frozen=True)
class Lines:
    """How many memories and turns wait at each stage."""

    to_compare: int
    to_embed: int
    to_judge: int


def engine_status() -> EngineStatus:
    """It loads no model, and takes a query only while one is missing."""
    present = {name: engines.folder_of(name) is not None for name in engines.local_models()}
    downloads = {} if all(present.values()) or settings.MODEL_DIR else Download.objects.in_bulk()
    models = []
    for name, is_present in present.items():
        download = None if is_present else downloads.get(name)
        share = download.share_done if download and not download.error else None
        models.append(ModelState(name, is_present, share, download.error if download else ""))
    endpoint = settings.ENDPOINT
    return EngineStatus(
        models,
        reads_model_dir=settings.MODEL_DIR is not None,
        endpoint_embeds=bool(endpoint and endpoint.embedding_model),
        endpoint_chats=bool(endpoint and endpoint.chat_model),
    )


def lines_in(workspace: Workspace) -> Lines:
    stages = ("awaits_comparison", "awaits_embedding", "awaits_judging")
    return Lines(*(workspace.search_entries.filter(**{stage: True}).count() for stage in stages))
