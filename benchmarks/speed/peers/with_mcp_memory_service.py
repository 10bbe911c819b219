"""mcp-memory-service's hybrid search on sqlite-vec, called on its storage class, below its service and MCP layers.

It embeds with ONNX Runtime, its default. It would fetch a third party's export of the model; here one is made from the
model's own weights.

Its duplicate check is off. Its database gets an `ANALYZE`, without which a search takes seconds.
"""

import asyncio
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import numpy as np
from trial import run_trial

HOME = Path(sys.prefix, "home")


def export_to_onnx(model: str, folder: Path) -> None:
    import torch
    from transformers import AutoModel, AutoTokenizer

    class Encoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = AutoModel.from_pretrained(model, attn_implementation="eager")

        def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
            tokens = self.network(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
            # The service reads the vectors' length from the output's declared shape.
            return tokens.reshape(*input_ids.shape, self.network.config.hidden_size)

    tokenizer = AutoTokenizer.from_pretrained(model)
    sample = tokenizer(["Two texts", "of different lengths, so that one is padded"], padding=True, return_tensors="pt")
    tokenizer.save_pretrained(folder)
    inputs = ["input_ids", "attention_mask"]
    torch.onnx.export(
        Encoder().eval(),
        tuple(sample[name] for name in inputs),
        folder / "draft.onnx",
        input_names=inputs,
        output_names=["tokens"],
        dynamic_axes={name: {0: "batch", 1: "length"} for name in (*inputs, "tokens")},
        dynamo=False,
    )
    (folder / "draft.onnx").replace(folder / "model.onnx")


class McpMemoryService:
    def __init__(self, model: str, _user: str, top: int) -> None:
        folder = HOME / ".cache" / "mcp_memory" / "onnx_models" / model.rpartition("/")[2]
        if not (folder / "model.onnx").exists():
            export_to_onnx(model, folder)
        # It reads these when imported. Left on, its check for near repeats would refuse some of the texts.
        os.environ.update(
            HOME=str(HOME),
            MCP_MEMORY_BASE_DIR=str(Path.cwd()),
            MCP_MEMORY_USE_ONNX="1",
            MCP_MEMORY_ONNX_ALLOW_DOWNLOAD="0",
            MCP_SEMANTIC_DEDUP_ENABLED="false",
        )
        with suppress(ImportError):
            sys.modules["sqlite3"] = import_module("pysqlite3")
        import mcp_memory_service as service

        self.service, self.top, self.run = service, top, asyncio.new_event_loop().run_until_complete
        self.storage = service.SqliteVecMemoryStorage("memories.db", embedding_model=model)
        self.run(self.storage.initialize())
        if type(self.storage.embedding_model).__name__ != "ONNXEmbeddingModel":
            sys.exit("It fell back to another embedder.")
        self.halves_seen: set[str] = set()

    def add(self, text: str) -> None:
        self.run(self.storage.store(self._memory(text)))

    def load(self, texts: list[str], vectors: np.ndarray) -> None:
        with patch.object(self.storage.embedding_model, "encode", return_value=vectors):
            self.run(self.storage.store_batch([self._memory(text) for text in texts]))
        # Without statistics, SQLite runs its keyword search once for each memory, which takes many seconds.
        self.storage.conn.execute("ANALYZE")
        self.storage.conn.commit()

    def search(self, question: str) -> list[str]:
        found = self.run(self.storage.retrieve_hybrid(question, n_results=self.top))
        if len(self.halves_seen) < 2:
            halves = ("keyword_score", "semantic_score")
            self.halves_seen |= {half for half in halves for one in found if one.debug_info[half]}
        return [one.memory.content for one in found]

    def embed(self, text: str) -> list[float]:
        return self.storage.embedding_model.encode([text])[0].tolist()

    def count(self) -> int:
        # It only logs the failure of either half.
        if len(self.halves_seen) < 2:
            sys.exit(f"Its search was not hybrid: the answers had only {self.halves_seen}.")
        return self.run(self.storage.count_all_memories())

    def _memory(self, text: str) -> object:
        return self.service.Memory(content=text, content_hash=self.service.generate_content_hash(text))


if __name__ == "__main__":
    run_trial(McpMemoryService)
