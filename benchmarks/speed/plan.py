"""What is measured, and at what size."""

from dataclasses import dataclass, fields

from platformdirs import user_cache_path

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CACHE = user_cache_path("memoryhub-benchmarks")
WORKSPACE, AGENT, USER = "speed", "scribe", "reader"
TOP = 10
FEWEST = 20


@dataclass(frozen=True)
class Sizes:
    tiny_store: int = 3_000
    small_store: int = 10_000
    large_store: int = 100_000
    scope: int = 1_000
    crowd: int = 1_000_000
    questions: int = 200
    warm_up: int = 30
    peer_adds: int = 2_000
    writes: int = 5_000
    scanned: int = 100
    slow_questions: int = 30
    load_seconds: int = 45
    soak_seconds: int = 300

    @property
    def beside_peers(self) -> tuple[int, int, int]:
        return self.tiny_store, self.small_store, self.large_store

    @classmethod
    def scaled(cls, scale: float) -> "Sizes":
        return cls(**{size.name: max(round(size.default * scale), FEWEST) for size in fields(cls)})
