"""Zip archives, measured before anything in them is read. No entry is ever written under its own name."""

import copy
import io
import stat
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from memoryhub import limits
from memoryhub.errors import TooLarge
from memoryhub.files.formats.encoding import encoding_of
from memoryhub.files.formats.records import Remark
from memoryhub.vocabulary import gettext as _
from memoryhub.vocabulary import gettext_noop

ZIP_MARK = b"PK\x03\x04"
ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)
CHUNK_BYTES = 2**20
# Small files of like rows pack very well, and can do no harm.
HARMLESS_BYTES = 2**20
ENCRYPTED, NAMED_IN_UTF_8 = 0x1, 0x800

DAMAGED = Remark(gettext_noop("This part of the archive is damaged."))
LOCKED = Remark(gettext_noop("This file has a password. Unpack the archive, and import the folder."))
ODDLY_PACKED = Remark(gettext_noop("This file is packed in an unusual way. Unpack the archive, and import the folder."))


@dataclass
class Allowance:
    """What one import has unpacked so far, over all its archives and workbooks."""

    entries: int = 0
    unpacked: int = 0

    def count_entries(self, count: int) -> None:
        self.entries += count
        if self.entries > limits.ARCHIVE_ENTRIES:
            message = _("An import takes at most %(most)s files, counting those in archives.")
            raise TooLarge(message % {"most": f"{limits.ARCHIVE_ENTRIES:,}"})

    def ceiling_for(self, packed_bytes: int) -> int:
        """What `unpacked` may come to with an archive of this size, and with the archives within it."""
        return self.unpacked + max(packed_bytes * limits.UNPACKED_RATIO, HARMLESS_BYTES)

    def measure(self, archive: ZipFile, most: int) -> dict[ZipInfo, Remark]:
        """Unpacks every entry into nothing, and refuses as soon as a limit is passed. Returns the unreadable ones."""
        self.count_entries(len(archive.infolist()))
        return {entry: fault for entry in archive.infolist() if (fault := self._unpack(archive, entry, most))}

    def _unpack(self, archive: ZipFile, entry: ZipInfo, most: int) -> Remark | None:
        if entry.flag_bits & ENCRYPTED:
            return LOCKED
        # zipfile cannot stop the other methods after a chunk.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            return ODDLY_PACKED
        # zipfile stops at the declared size, which may be a lie.
        unbounded = copy.copy(entry)
        unbounded.file_size = 2**63
        before = self.unpacked
        try:
            with archive.open(unbounded) as stream:
                while chunk := stream.read(CHUNK_BYTES):
                    self._count_bytes(len(chunk), most)
        except ZIP_ERRORS:
            return DAMAGED
        return None if self.unpacked - before == entry.file_size else DAMAGED

    def _count_bytes(self, count: int, most: int) -> None:
        self.unpacked += count
        if self.unpacked > limits.UNPACKED_BYTES:
            message = _("An import may unpack to at most %(most)s MB.")
            raise TooLarge(message % {"most": f"{limits.UNPACKED_BYTES // 2**20:,}"})
        if self.unpacked > most:
            message = _("An archive may unpack to at most %(most)s times its size.")
            raise TooLarge(message % {"most": limits.UNPACKED_RATIO})


def is_document(archive: ZipFile) -> bool:
    """Workbooks and other office files are zip archives too."""
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def is_link(entry: ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)


def path_of(entry: ZipInfo) -> PurePosixPath:
    """Relative, whatever the entry says."""
    name = entry.filename
    # Windows writes names in the system's code page, and macOS in UTF-8, without saying so.
    if not entry.flag_bits & NAMED_IN_UTF_8:
        with suppress(UnicodeError):
            written = name.encode("cp437")
            name = written.decode(encoding_of(io.BytesIO(written)))
    return PurePosixPath(*(part for part in name.replace("\\", "/").split("/") if part != ".."))
