"""mem0 on its default store, Qdrant in process, with no language model.

It searches by vector alone. Its keyword search needs models that are not on PyPI, and would only add to its time.
"""

import os
from pathlib import Path
from unittest.mock import patch

import numpy as np
from trial import run_trial

DIMENSIONS = 384


class Mem0:
    def __init__(self, model: str, user: str, top: int) -> None:
        # It reads this when imported, and would otherwise write in the home folder.
        os.environ["MEM0_DIR"] = str(Path.cwd())
        from mem0 import Memory

        self.user, self.top = user, top
        self.memory = Memory.from_config(
            {
                "embedder": {"provider": "huggingface", "config": {"model": model}},
                "vector_store": {"config": {"path": "qdrant", "embedding_model_dims": DIMENSIONS}},
                # It insists on a client, which `infer=False` never calls.
                "llm": {"provider": "openai", "config": {"api_key": "unused"}},
            }
        )

    def add(self, text: str) -> None:
        self.memory.add(text, user_id=self.user, infer=False)

    def load(self, texts: list[str], vectors: np.ndarray) -> None:
        store, known = self.memory.vector_store, dict(zip(texts, vectors.tolist(), strict=True))
        # Each add waits for the disk twice. The timed ones are over, and a search writes nothing.
        points = store.client._client.collections[store.collection_name].storage.storage
        for database in (points, self.memory.db.connection):
            database.execute("PRAGMA synchronous=OFF")
        with patch.object(self.memory.embedding_model, "embed", lambda text, _action: known[text]):
            for text in texts:
                self.add(text)

    def search(self, question: str) -> list[str]:
        found = self.memory.search(question, top_k=self.top, filters={"user_id": self.user})
        return [item["memory"] for item in found["results"]]

    def embed(self, text: str) -> list[float]:
        return self.memory.embedding_model.embed(text)

    def count(self) -> int:
        store = self.memory.vector_store
        return store.client.count(store.collection_name).count


if __name__ == "__main__":
    run_trial(Mem0)
