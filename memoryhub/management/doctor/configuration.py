"""What can be checked before Django is loaded: the variables, the data folder and its disk."""

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from memoryhub import environment
from memoryhub.errors import Refusal
from memoryhub.management.doctor.findings import Finding, fault, ok, warning

READERS = (
    lambda: environment.HubSettings.read().database(environment.data_path()),
    environment.MailSettings.read_if_set,
    environment.OidcSettings.read_if_set,
    environment.EndpointSettings.read_if_set,
    environment.BucketSettings.read_if_set,
    environment.backup_keys,
)
MEGABYTE = 2**20
FULL_BELOW = 100 * MEGABYTE
LOW_BELOW = 1024 * MEGABYTE


def check_settings() -> Iterator[Finding]:
    causes = []
    for read in READERS:
        try:
            read()
        except Refusal as refusal:
            causes.append(str(refusal))
    for cause in dict.fromkeys(causes):
        yield fault(cause, "Correct or unset the variable, for every process.")
    if not causes:
        yield ok("Every variable that is set can be used.")


def check_data_folder() -> Iterator[Finding]:
    folder = environment.data_path()
    nearest = _nearest_existing(folder)
    if not nearest.is_dir():
        yield fault(f"{nearest} is not a folder.", "Set MEMORYHUB_DATA_DIR to a writable folder.")
    elif barred := _barred_from(folder) if nearest == folder else _barred([nearest]):
        remedy = "Give it to the user who runs memoryhub, or set MEMORYHUB_DATA_DIR to a writable folder."
        yield fault(f"This user cannot read and write {barred}.", remedy)
    elif nearest != folder:
        remedy = "`memoryhub serve` makes it. If you expected data, correct MEMORYHUB_DATA_DIR."
        yield warning(f"{folder} does not exist.", remedy)
    elif os.name == "posix" and folder.stat().st_mode & stat.S_IRWXO:
        yield warning(f"Other users can look into {folder}.", f"Run: chmod 700 {folder}")
    else:
        yield ok(f"{folder} is writable.")


def check_disk() -> Iterator[Finding]:
    folder = environment.data_path()
    # The backups may have a volume of their own.
    places = [_nearest_existing(place) for place in (folder / "backups", folder)]
    for place in {place.stat().st_dev: place for place in places}.values():
        free = shutil.disk_usage(place).free
        message, remedy = f"{free // MEGABYTE:,} MB are free at {place}.", "Free some space, or enlarge the volume."
        if free < FULL_BELOW:
            yield fault(f"Only {message}", remedy)
        elif free < max(LOW_BELOW, 2 * _size_of_sqlite(folder)):
            yield warning(f"Only {message} Verifying a backup takes about as much as the database.", remedy)
        else:
            yield ok(message)


def _nearest_existing(path: Path) -> Path:
    # Unlike `Path.exists`, this takes a parent that cannot be entered for a no.
    return next(one for one in (path, *path.parents) if os.path.exists(one))  # noqa: PTH110


def _barred_from(folder: Path) -> Path | None:
    ours = ("secret.key", "backup-key*.txt", "*.lock", "memoryhub.sqlite3*", "backups", "processes")
    return _barred([folder]) or _barred([path for pattern in ours for path in folder.glob(pattern)])


def _barred(paths: list[Path]) -> Path | None:
    def is_usable(path: Path) -> bool:
        return os.access(path, os.R_OK | os.W_OK | (os.X_OK if path.is_dir() else 0)) or not path.exists()

    return next((path for path in paths if not is_usable(path)), None)


def _size_of_sqlite(folder: Path) -> int:
    try:
        return (folder / "memoryhub.sqlite3").stat().st_size
    except OSError:
        return 0
