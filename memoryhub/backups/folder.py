"""A folder that holds second copies, usually on another drive."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from django.conf import settings
from django.utils.translation import gettext as _

from memoryhub.backups.failures import cause_of, explained
from memoryhub.core.disk import checksum_of, draft_of, replacing
from memoryhub.errors import Invalid, Unavailable

# The mount point of an absent drive is a folder too. Only this file tells the two apart.
MARKER = "memoryhub-copies.txt"
_MARKER_TEXT = b"memoryhub keeps copies of its backups in this folder, as long as this file is here.\n"


@dataclass(frozen=True)
class Folder:
    path: Path

    @classmethod
    def prepare(cls, given: str) -> Self:
        """Marks an existing folder as one for copies, or says why it cannot be one."""
        path, facts = Path(given), {"path": given}
        if not path.is_absolute():
            raise Invalid(_("Give the folder's full path, such as /mnt/backups."))
        try:
            real = path.resolve(strict=True)
            if not real.is_dir():
                raise Invalid(_("%(path)s is a file, not a folder.") % facts)
            if any(real.is_relative_to(own.resolve()) for own in (settings.DATA_DIR, settings.BACKUP_DIR)):
                raise Invalid(_("%(path)s is inside memoryhub's own data, and would be lost with it.") % facts)
            with replacing(real / MARKER) as marker:
                marker.write(_MARKER_TEXT)
        except FileNotFoundError as error:
            raise Invalid(_("There is no folder at %(path)s. Create it, or mount its drive.") % facts) from error
        except (OSError, RuntimeError) as error:
            message = _("memoryhub cannot write to %(path)s: %(cause)s.")
            raise Invalid(message % (facts | {"cause": cause_of(error)})) from error
        return cls(real)

    @property
    def address(self) -> str:
        return str(self.path)

    @property
    def shares_a_disk_with_the_data(self) -> bool:
        try:
            return (self.path / MARKER).stat().st_dev == settings.DATA_DIR.stat().st_dev
        except OSError:
            return False

    def names(self) -> set[str]:
        with self._reached():
            return {path.name for path in self.path.iterdir()}

    def put(self, name: str, path: Path) -> None:
        with self._reached():
            with path.open("rb") as source, replacing(self.path / name) as copy:
                shutil.copyfileobj(source, copy)
            if checksum_of(self.path / name) != checksum_of(path):
                message = _("The copy of %(name)s in %(place)s reads back differently.")
                raise Unavailable(message % {"name": name, "place": self.path})

    def fetch(self, name: str, path: Path) -> bool:
        with self._reached():
            if not (self.path / name).exists():
                return False
            shutil.copyfile(self.path / name, path)
            return True

    def remove(self, name: str) -> None:
        with self._reached():
            for path in (draft_of(self.path / name), self.path / name):
                path.unlink(missing_ok=True)

    @contextmanager
    def _reached(self) -> Iterator[None]:
        with explained(_("Cannot use the folder %(path)s") % {"path": self.path}):
            if not (self.path / MARKER).is_file():
                message = _("The folder %(path)s is gone, or lacks %(marker)s. Mount its drive, or choose it again.")
                raise Unavailable(message % {"path": self.path, "marker": MARKER})
            yield
