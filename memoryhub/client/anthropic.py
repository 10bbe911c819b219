"""A backend for Anthropic's memory tool. It needs the extra `memoryhub[anthropic]`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

from anthropic.lib.tools import BetaAsyncBuiltinFunctionTool, BetaFunctionToolResultType, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types import beta
from anyio.to_thread import run_sync
from pydantic import Field, TypeAdapter, ValidationError

from memoryhub import limits
from memoryhub.client.anthropic_lines import content_of, drafts_for
from memoryhub.client.anthropic_paths import ROOT, checked_path, folders_above, listing, numbered, opening
from memoryhub.client.blocking import Client
from memoryhub.client.errors import Conflict, Forbidden, Invalid
from memoryhub.client.pieces import Rewritten, Shelf
from memoryhub.client.results import Memory

__all__ = ["AsyncMemoryTool", "MemoryTool"]

COMMAND: TypeAdapter[beta.BetaMemoryTool20250818Command] = TypeAdapter(
    Annotated[beta.BetaMemoryTool20250818Command, Field(discriminator="command")]
)
LINES_AROUND_A_CHANGE = 2


@contextmanager
def _telling_the_model() -> Iterator[None]:
    try:
        yield
    except (Conflict, Forbidden, Invalid) as refusal:
        raise ToolError(refusal.detail) from refusal
    except ValidationError as error:
        fault = error.errors()[0]
        raise ToolError(f"{fault['loc'][-1] if fault['loc'] else 'command'}: {fault['msg']}") from None


class MemoryTool(BetaAbstractMemoryTool):
    """Keeps each line of Claude's files as a memory. Each `user_id` and `agent_id` has files of its own.

    - A file reads back byte for byte, but may hold no NUL. An empty one is a memory that reads `(blank)`.
    - Above 1,000 lines, neighbours share a memory. A line of over 4,000 characters takes several.
    - `view` stops after 16,000 characters and says where to read on. A `view_range` is shown whole.
    - A file changes all or nothing, and not at all if it has changed since it was read.
    - A folder exists while it holds a file, and is moved or deleted file by file.
    - `create` and `rename` never overwrite, and a rename keeps the lines' history.
    """

    def __init__(
        self,
        client: Client,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._shelf = Shelf(client, user_id, agent_id)

    @_telling_the_model()
    def call(self, input: object) -> BetaFunctionToolResultType:  # noqa: A002
        command = input
        if isinstance(input, dict) and input.get("command") == "str_replace" and input.get("new_str") is None:
            # The model is told that it may leave this out to delete, though the SDK's type requires it.
            command = input | {"new_str": ""}
        # The SDK passes on whatever the model wrote, unchecked.
        return self.execute(COMMAND.validate_python(command))

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        path = checked_path(command.path)
        found = self._find(path)
        if path not in found:
            return listing(path, {file: content_of(memories) for file, memories in found.items()})
        if command.view_range and len(command.view_range) != 2:
            raise ToolError("view_range takes two numbers: the first line and the last, or -1 for the end.")
        content = content_of(found[path])
        lines = numbered(content, command.view_range) if command.view_range else opening(content)
        return f"Here's the content of {path} with line numbers:\n{lines}"

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        path = checked_path(command.path)
        self._require_free(path)
        return _report(f"File created successfully at: {path}", self._write(path, command.file_text, []))

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        path, memories = self._open(command.path)
        content = content_of(memories)
        if (count := content.count(command.old_str)) != 1:
            raise ToolError(f"No replacement was performed: old_str must occur once in {path}, not {count} times.")
        line = content.count("\n", 0, content.index(command.old_str)) + 1
        content = content.replace(command.old_str, command.new_str)
        snippet = numbered(content, (line - LINES_AROUND_A_CHANGE, line + LINES_AROUND_A_CHANGE))
        done = (
            f"The memory file has been edited. Here is the snippet showing the change (with line numbers):\n{snippet}"
        )
        return _report(done, self._write(path, content, memories))

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        path, memories = self._open(command.path)
        content = content_of(memories)
        lines = content.removesuffix("\n").split("\n") if content else []
        if not 0 <= command.insert_line <= len(lines):
            raise ToolError(f"insert_line must be between 0 and {len(lines)}.")
        lines.insert(command.insert_line, command.insert_text.rstrip("\n"))
        content = "\n".join(lines).removesuffix("\n") + "\n"
        return _report(f"The file {path} has been edited.", self._write(path, content, memories))

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        path = checked_path(command.path)
        if path == ROOT:
            raise ToolError(f"{ROOT} itself cannot be deleted.")
        return _report(f"Successfully deleted {path}", *self._remove(path))

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = checked_path(command.old_path), checked_path(command.new_path)
        if new.startswith(f"{old}/") or old == ROOT:
            raise ToolError(f"{old} cannot be moved into itself.")
        moves = [(checked_path(new + file.removeprefix(old)), file, read) for file, read in self._find(old).items()]
        self._require_free(new)
        outcomes = [
            self._shelf.write(to, drafts_for(content_of(read), read), read=read, moved_from=file)
            for to, file, read in moves
        ]
        return _report(f"Successfully renamed {old} to {new}", *outcomes)

    def clear_all_memory(self) -> str:
        """Deletes these files, and no other memory."""
        return _report("All memory cleared", *self._remove(ROOT))

    def _at(self, path: str) -> dict[str, list[Memory]]:
        """The file, or the files in the folder."""
        if path != ROOT and (memories := self._shelf.read(path)):
            return {path: memories}
        has_room = len(path.encode()) < limits.ADDRESS_BYTES
        return self._shelf.read_under(f"{path}/", include_held=True) if has_room else {}

    def _find(self, path: str) -> dict[str, list[Memory]]:
        if not (found := self._at(path)) and path != ROOT:
            raise ToolError(f"The path {path} does not exist. Please provide a valid path.")
        return found

    def _open(self, given: str) -> tuple[str, list[Memory]]:
        path = checked_path(given)
        if path not in (found := self._find(path)):
            raise ToolError(f"{path} is a directory, not a file.")
        return path, found[path]

    def _require_free(self, path: str) -> None:
        if path == ROOT or self._at(path):
            raise ToolError(f"{path} already exists.")
        for folder in folders_above(path):
            if self._shelf.read(folder):
                raise ToolError(f"{folder} is a file, not a directory.")

    def _write(self, path: str, content: str, read: Sequence[Memory]) -> Rewritten:
        if len(content.encode(errors="replace")) > limits.MEMORY_FILE_BYTES:
            raise ToolError(f"A file can hold at most {limits.MEMORY_FILE_BYTES} bytes. Nothing was saved.")
        return self._shelf.write(path, drafts_for(content, read), read=read)

    def _remove(self, path: str) -> list[Rewritten]:
        return [self._shelf.write(file, [], read=memories) for file, memories in self._find(path).items()]


class AsyncMemoryTool(BetaAsyncBuiltinFunctionTool):
    """Gives a `MemoryTool` to `AsyncAnthropic`'s tool runner. Its commands run in a thread."""

    def __init__(self, tool: MemoryTool) -> None:
        self._tool = tool

    def to_dict(self) -> beta.BetaMemoryTool20250818Param:
        return self._tool.to_dict()

    async def call(self, input: object) -> BetaFunctionToolResultType:  # noqa: A002
        return await run_sync(self._tool.call, input)


def _report(done: str, *outcomes: Rewritten) -> str:
    notes = [done]
    if held := sum(outcome.held for outcome in outcomes):
        notes.append(f"Held for review: {held} line(s). You see the change; others will once a person approves it.")
    if declined := sum(outcome.declined for outcome in outcomes):
        notes.append(f"Not saved: {declined} line(s), which a reviewer has already decided against. View the file.")
    return "\n\n".join(notes)
