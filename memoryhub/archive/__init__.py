"""The backup file: one versioned, engine-neutral stream of rows. `docs/backups.md` describes its layout."""

from memoryhub.archive.envelope import SUFFIX, BadBackup, NewerBackup
from memoryhub.archive.manifest import Manifest, Section
from memoryhub.archive.reader import ArchiveReader, open_archive
from memoryhub.archive.tally import Tally
from memoryhub.archive.writer import ArchiveWriter

__all__ = [
    "SUFFIX",
    "ArchiveReader",
    "ArchiveWriter",
    "BadBackup",
    "Manifest",
    "NewerBackup",
    "Section",
    "Tally",
    "open_archive",
]
