"""A file to import, whether it lies in a folder or in an archive."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

HEAD_CHARACTERS = 65_536


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    """Within what was given to import."""
    open: Callable[[], IO[bytes]]
    encoding: str = ""
    fellows: Mapping[PurePosixPath, "File"] = field(default_factory=dict, repr=False, compare=False)
    """Every file that came with it, and itself."""

    def open_text(self) -> IO[str]:
        """Decoded, without a byte order mark, and with every line ending as a line feed."""
        return io.TextIOWrapper(self.open(), encoding=self.encoding or "utf-8-sig")

    @cached_property
    def head(self) -> str:
        """Enough of its text to tell its format by. Empty if it is not text."""
        try:
            with self.open_text() as text:
                return text.read(HEAD_CHARACTERS)
        except UnicodeError:
            return ""


@contextmanager
def files_at(path: Path, *, encoding: str = "") -> Iterator[list[File]]:
    root = path if path.is_dir() else path.parent
    files: dict[PurePosixPath, File] = {}
    for found in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
        within = PurePosixPath(found.relative_to(root))
        files[within] = File(within, partial(found.open, "rb"), encoding, files)
    yield list(files.values())
