"""A file to import, whether it lies in a folder or in an archive."""

import codecs
import io
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO
from zipfile import ZipFile

from memoryhub.errors import Invalid
from memoryhub.files.formats import archives
from memoryhub.files.formats.encoding import MARK_DAMAGE, encoding_of
from memoryhub.files.formats.records import Remark
from memoryhub.vocabulary import gettext as _
from memoryhub.vocabulary import gettext_noop

TOP = PurePosixPath()
HEAD_CHARACTERS = 65_536
BYTE_ORDER_MARK = "\ufeff"
MARKED = ("utf-8-sig", "utf-16", "utf-32")
# Text may have a stray NUL. In packed or random bytes, one in 256 is one.
MOST_NULS = 1 / 1000
INNER_ARCHIVE_IN_MEMORY = 65_536

CLUTTER = frozenset({
    "__macosx", ".ds_store", ".git", ".hg", ".svn", "thumbs.db", "desktop.ini", "__pycache__", "node_modules",
    ".venv", ".obsidian", ".trash", ".trashes", ".spotlight-v100", ".fseventsd", "$recycle.bin",
})  # fmt: skip
# Resource forks, and the locks of Office and LibreOffice.
CLUTTER_PREFIXES = ("._", "~$", ".~lock.")

LINK = Remark(gettext_noop("This is a link or a device, and is not followed."))
BROKEN_ARCHIVE = Remark(gettext_noop("This zip archive is damaged or incomplete."))
NESTED = Remark(gettext_noop("This archive lies within two others. Unpack the outer one, and import the folder."))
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
    root: PurePosixPath = TOP
    """The start of its path that only wraps the project, such as an archive's name and its one folder."""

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
        """A byte order mark outranks what is stated, since one choice serves a whole folder."""
        with self.open() as stream:
            found = encoding_of(stream)
        stated = codecs.lookup(self.encoding or found).name
        return found if found in MARKED or found.startswith(stated) else {"big5": "cp950"}.get(stated, stated)


@contextmanager
def files_at(path: Path, *, encoding: str = "") -> Iterator[list[File]]:
    """A file, or those of a folder. Zip archives among them give their entries, and so do those directly within."""
    with ExitStack() as open_archives:
        found = _Gathering(encoding, open_archives)
        if os.path.isdir(path):  # noqa: PTH112 - pathlib's raises for a name that is too long
            found.add_folder(path)
        elif os.path.isfile(path):  # noqa: PTH113
            found.add_file(path, _printable(path.name), entries_under=PurePosixPath())
        else:
            raise Invalid(_("There is no file or folder at %(path)s.") % {"path": _printable(str(path))})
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
            most = self.allowance.ceiling_for(path.stat().st_size)
            self._add_entries(self.open_archives.enter_context(archive), most, entries_under)

    def _add_entries(self, archive: ZipFile, most: int, under: PurePosixPath, *, is_inner: bool = False) -> None:
        faults = self.allowance.measure(archive, most)
        paths = {
            entry: path
            for entry in archive.infolist()
            if (path := archives.path_of(entry)).name
            and not (entry.filename.endswith(("/", "\\")) or any(map(_is_clutter, path.parts)))
        }
        tops = {path.parts[0] if path.parent.parts else "" for path in paths.values()}
        root = under / tops.pop() if len(tops) == 1 else under
        for entry, path in paths.items():
            fault = LINK if archives.is_link(entry) else faults.get(entry)
            opener = partial(archive.open, entry)
            if fault or path.suffix.lower() != ".zip":
                self._add(under / path, opener, fault=fault, root=root)
            elif is_inner:
                self._add(under / path, fault=NESTED)
            else:
                self._add_inner_archive(opener, most, under / path)

    def _add_inner_archive(self, opener: Callable[[], IO[bytes]], most: int, path: PurePosixPath) -> None:
        """An archive is read by seeking, which is slow within another, so this reads a nameless copy."""
        copy = self.open_archives.enter_context(SpooledTemporaryFile(INNER_ARCHIVE_IN_MEMORY))  # noqa: SIM115
        try:
            with opener() as stream:
                shutil.copyfileobj(stream, copy)
        except OSError as error:
            self._add(path, fault=_closed(error))
            return
        try:
            archive = self.open_archives.enter_context(ZipFile(copy))
        except archives.ZIP_ERRORS:
            self._add(path, fault=BROKEN_ARCHIVE)
        else:
            self._add_entries(archive, most, path, is_inner=True)

    def _add(
        self,
        path: PurePosixPath,
        opener: Callable[[], IO[bytes]] = io.BytesIO,
        *,
        fault: Remark | None = None,
        root: PurePosixPath = TOP,
    ) -> None:
        # An archive can hold two entries of one name.
        if path in self.files:
            path = path.with_stem(f"{path.stem} ({len(self.files) + 1})")
        self.files[path] = File(
            path, io.BytesIO if fault else opener, self.encoding, self.files, fault, self.allowance, root
        )


def _is_clutter(name: str) -> bool:
    return name.lower() in CLUTTER or name.startswith(CLUTTER_PREFIXES)


def _printable(path: str) -> PurePosixPath:
    """A name on disk need not be valid Unicode."""
    return PurePosixPath(os.fsencode(path).decode(errors="replace"))


def _closed(error: OSError) -> Remark:
    return Remark(CLOSED, {"cause": error.strerror or type(error).__name__})
