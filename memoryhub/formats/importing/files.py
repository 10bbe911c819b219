"""A file to import, whether it lies in a folder or in an archive."""

import io
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile

from memoryhub.errors import Invalid
from memoryhub.formats.importing import archives
from memoryhub.formats.importing.encoding import MARK_DAMAGE, encoding_of
from memoryhub.formats.importing.records import Remark, gettext_noop

HEAD_CHARACTERS = 65_536
BYTE_ORDER_MARK = "\ufeff"
# Text may have a stray NUL. In packed or random bytes, one in 256 is one.
MOST_NULS = 1 / 1000

CLUTTER = frozenset({
    "__macosx", ".ds_store", ".git", ".hg", ".svn", "thumbs.db", "desktop.ini", "__pycache__", "node_modules",
    ".venv", ".obsidian", ".trash", ".trashes", ".spotlight-v100", ".fseventsd", "$recycle.bin",
})  # fmt: skip
# Resource forks, and the locks of Office and LibreOffice.
CLUTTER_PREFIXES = ("._", "~$", ".~lock.")

LINK = Remark(gettext_noop("This is a link or a device, and is not followed."))
BROKEN_ARCHIVE = Remark(gettext_noop("This zip archive is damaged or incomplete."))
CLOSED = gettext_noop("This cannot be opened: %(cause)s.")


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    """Within what was given to import."""
    open: Callable[[], IO[bytes]]
    encoding: str = ""
    """As stated. If empty, it is found from the file."""
    fellows: Mapping[PurePosixPath, "File"] = field(default_factory=dict, repr=False, compare=False)
    """Every file that came with it, and itself."""
    fault: Remark | None = None
    """Why it cannot be read. It then opens as empty."""
    allowance: archives.Allowance = field(default_factory=archives.Allowance, repr=False, compare=False)

    def open_text(self, *, newline: str | None = None) -> IO[str]:
        """Decoded, without a byte order mark, and by default with every line ending as a line feed.

        Bytes that cannot be decoded become `encoding.DAMAGE`, and `read` rejects the record that holds them.
        """
        text = io.TextIOWrapper(self.open(), encoding=self._encoding, errors=MARK_DAMAGE, newline=newline)
        if text.read(1) != BYTE_ORDER_MARK:
            text.seek(0)
        return text

    def starts_with(self, mark: bytes) -> bool:
        with self.open() as stream:
            return stream.read(len(mark)) == mark

    @cached_property
    def head(self) -> str:
        """Enough of its text to tell its format by. Empty if it is not text."""
        try:
            with self.open_text() as text:
                head = text.read(HEAD_CHARACTERS)
        except UnicodeError:
            return ""
        return "" if head.count("\0") > max(1, len(head) * MOST_NULS) else head

    def forget_head(self) -> None:
        """The heads of thousands of files would add up."""
        vars(self).pop("head", None)

    @cached_property
    def _encoding(self) -> str:
        with self.open() as stream:
            return encoding_of(stream, stated=self.encoding)


@contextmanager
def files_at(path: Path, *, encoding: str = "") -> Iterator[list[File]]:
    """A file, or those of a folder. Zip archives among them give their entries; one within another stays shut."""
    with ExitStack() as open_archives:
        found = _Gathering(encoding, open_archives)
        if os.path.isdir(path):  # noqa: PTH112 - pathlib's raises for a name that is too long
            found.add_folder(path)
        elif os.path.isfile(path):  # noqa: PTH113
            found.add_file(path, _printable(path.name), entries_under=PurePosixPath())
        else:
            raise Invalid(f"There is no file or folder at {_printable(str(path))}.")
        yield sorted(found.files.values(), key=lambda file: file.path)


@dataclass
class _Gathering:
    encoding: str
    open_archives: ExitStack
    files: dict[PurePosixPath, File] = field(default_factory=dict)
    allowance: archives.Allowance = field(default_factory=archives.Allowance)

    def add_folder(self, root: Path) -> None:
        folders, inside = [root], root.resolve()
        while folders:
            folder = folders.pop()
            try:
                children = [child for child in folder.iterdir() if not _is_clutter(child.name)]
                below = {child for child in children if not child.is_symlink() and child.is_dir()}
            except OSError as error:
                self._add(_printable(str(folder.relative_to(root))), fault=_closed(error))
                continue
            folders += below
            self.allowance.count_entries(len(children))
            for child in set(children) - below:
                within = _printable(child.relative_to(root).as_posix())
                if os.path.isfile(child) and child.resolve().is_relative_to(inside):  # noqa: PTH113
                    self.add_file(child, within, entries_under=within)
                else:
                    self._add(within, fault=LINK)

    def add_file(self, path: Path, within: PurePosixPath, *, entries_under: PurePosixPath) -> None:
        file = File(within, lambda: path.open("rb"))
        try:
            is_zip = file.starts_with(archives.ZIP_MARK)
        except OSError as error:
            self._add(within, fault=_closed(error))
            return
        if not is_zip or within.suffix.lower() == ".xlsx":
            self._add(within, file.open)
            return
        try:
            archive = ZipFile(path)
        except archives.ZIP_ERRORS:
            self._add(within, fault=BROKEN_ARCHIVE)
            return
        if archives.is_document(archive):
            archive.close()
            self._add(within, file.open)
        else:
            self._add_entries(self.open_archives.enter_context(archive), path.stat().st_size, entries_under)

    def _add_entries(self, archive: ZipFile, packed_bytes: int, under: PurePosixPath) -> None:
        faults = self.allowance.measure(archive, packed_bytes)
        for entry in archive.infolist():
            path = archives.path_of(entry)
            if path.name and not entry.filename.endswith(("/", "\\")) and not any(map(_is_clutter, path.parts)):
                fault = LINK if archives.is_link(entry) else faults.get(entry)
                self._add(under / path, partial(archive.open, entry), fault=fault)

    def _add(
        self, path: PurePosixPath, opener: Callable[[], IO[bytes]] = io.BytesIO, *, fault: Remark | None = None
    ) -> None:
        # An archive can hold two entries of one name.
        if path in self.files:
            path = path.with_stem(f"{path.stem} ({len(self.files) + 1})")
        self.files[path] = File(path, io.BytesIO if fault else opener, self.encoding, self.files, fault, self.allowance)


def _is_clutter(name: str) -> bool:
    return name.lower() in CLUTTER or name.startswith(CLUTTER_PREFIXES)


def _printable(path: str) -> PurePosixPath:
    """A name on disk need not be valid Unicode."""
    return PurePosixPath(os.fsencode(path).decode(errors="replace"))


def _closed(error: OSError) -> Remark:
    return Remark(CLOSED, {"cause": error.strerror or type(error).__name__})
