"""Keeps second copies in step with the catalogue. A place's failure is noted, stops no other, and is tried again."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from filelock import FileLock
from pyrage import x25519

from memoryhub.backups.catalogue import current_plan, require_same_file
from memoryhub.backups.encryption import encrypt
from memoryhub.backups.erased import backups_with_erased_content, files_with_erased_content
from memoryhub.backups.failures import explained
from memoryhub.backups.file_format import SUFFIX, BadBackup
from memoryhub.backups.folder import Folder
from memoryhub.backups.keys import key_for_leaving, public_key_of
from memoryhub.backups.locking import file_in_transit
from memoryhub.backups.places import Place, place_at, places_of
from memoryhub.backups.plan import locked_plan
from memoryhub.backups.progress import Stage, report
from memoryhub.core import audit, jobs
from memoryhub.core.access import SCHEDULE, Author
from memoryhub.core.disk import checksum_of
from memoryhub.erasure.ledger import LEDGER_NAME, Entry, extend_ledger, ledger_path, read_ledger
from memoryhub.errors import NotFound, Refusal, Unavailable
from memoryhub.models import Backup, BackupCopy
from memoryhub.models.backups import ENCRYPTED_SUFFIX
from memoryhub.vocabulary import Event, JobKind

logger = logging.getLogger(__name__)

_BACKUP_NAME = re.compile(rf"memoryhub-[\w-]+{re.escape(SUFFIX)}({re.escape(ENCRYPTED_SUFFIX)})?")


def choose_folder(path: str, *, author: Author) -> None:
    """An empty path chooses none. The copies in the folder before stay, and are looked after until they are old."""
    address = Folder.prepare(path).address if path else ""
    with transaction.atomic():
        plan = locked_plan()
        if address != plan.copy_folder:
            audit.record(author, Event.BACKUP_FOLDER_CHANGED)
        plan.copy_folder = address
        plan.copy_errors.pop(address, None)
        plan.save(update_fields=["copy_folder", "copy_errors"])
        request_copies()


def request_copies() -> None:
    """Brings the hourly round forward."""
    jobs.enqueue(JobKind.DRILL)


def sync_copies() -> None:
    """Needs the backup lock."""
    errors = {}
    for place in places_of(current_plan()):
        if error := _sync(place, gets_new_copies=True):
            errors[place.address] = error
    for place in _former_places():
        _sync(place, gets_new_copies=False)
    _note_errors(errors)
    # A rewrite is done once its last copy is replaced.
    if failed := Backup.objects.exclude(rewrite_error=""):
        failed.exclude(pk__in=[backup.id for backup in backups_with_erased_content()]).update(rewrite_error="")


def copy_ledger() -> None:
    """Call it outside any transaction. It raises no refusal: an erasure stands, whatever becomes of its copies."""
    for place in places_of(current_plan()):
        try:
            _merge_ledger_into(place)
        except Refusal as refusal:
            logger.warning("%s", refusal)
            _note_errors(current_plan().copy_errors | {place.address: str(refusal)})


def erasures_in_copies(extra_folder: str = "") -> list[Entry] | None:
    """The ledgers that lie beside the second copies, and in this folder. None if none of them tells anything."""
    places = [*places_of(current_plan()), *([Folder(Path(extra_folder))] if extra_folder else [])]
    ledgers = []
    for place in places:
        with suppress(Refusal, OSError), TemporaryDirectory() as folder:
            if place.fetch(LEDGER_NAME, ledger := Path(folder, LEDGER_NAME)):
                entries = read_ledger(ledger)
                # An empty one that this installation put there says nothing of what another has erased.
                if entries or _holds_foreign_copies(place):
                    ledgers.append(entries)
    return list({entry.id: entry for entries in ledgers for entry in entries}.values()) if ledgers else None


@contextmanager
def fetched(copy: BackupCopy) -> Iterator[Path]:
    """The copy's file, if it is the one that was stored. Needs the backup lock."""
    place = place_at(copy.place)
    with file_in_transit() as path:
        if not (place and place.fetch(copy.name, path)):
            raise NotFound(_missing())
        if copy.checksum and checksum_of(path) != copy.checksum:
            raise BadBackup(_("The copy is damaged, or is not the one that was stored."))
        yield path


def _holds_foreign_copies(place: Place) -> bool:
    ours = BackupCopy.objects.filter(place=place.address, is_foreign=False).values_list("name", flat=True)
    return any(map(_BACKUP_NAME.fullmatch, place.names().difference(ours)))


def _missing() -> str:
    return _("The copy is missing.")


def _former_places() -> list[Place]:
    former = BackupCopy.objects.exclude(place__in=current_plan().copy_addresses)
    return [place for address in sorted(set(former.values_list("place", flat=True))) if (place := place_at(address))]


def _sync(place: Place, *, gets_new_copies: bool) -> str:
    """Returns the first failure. The steps are apart so that a full disk is still cleaned up, and the reverse."""
    try:
        _take_stock(place, gets_new_copies=gets_new_copies)
    except Refusal as refusal:
        return str(refusal)
    failures: list[str] = []
    # The ledger first, so that no backup lies there without it.
    with _noting(failures):
        _merge_ledger_into(place)
    with _noting(failures):
        _remove_unwanted(place)
    with _noting(failures):
        for backup in _backups_for(place, gets_new_copies=gets_new_copies):
            _copy(backup, place)
    return failures[0] if failures else ""


@contextmanager
def _noting(failures: list[str]) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        logger.warning("%s", refusal)
        failures.append(str(refusal))


def _take_stock(place: Place, *, gets_new_copies: bool) -> None:
    """Notices the copies that have gone, and the backup files that no row accounts for."""
    names = set(filter(_BACKUP_NAME.fullmatch, place.names()))
    copies = BackupCopy.objects.filter(place=place.address)
    for copy in copies.exclude(name__in=names):
        if copy.is_foreign or not gets_new_copies:
            copy.delete()
        elif copy.backup and copy.is_sound:
            copy.backup.checks.create(place=place.address, error=_missing(), **SCHEDULE.stamp())
            copies.filter(pk=copy.pk).update(is_sound=False)
    for name in names - set(copies.values_list("name", flat=True)):
        backup = Backup.objects.verified().filter(file_name__in=(name, name.removesuffix(ENCRYPTED_SUFFIX))).first()
        snapshot_at = backup.taken_at if backup else timezone.now()
        copies.create(place=place.address, name=name, backup=backup, is_foreign=not backup, snapshot_at=snapshot_at)


def _remove_unwanted(place: Place) -> None:
    for copy in BackupCopy.objects.filter(place=place.address, backup=None, is_foreign=False):
        place.remove(copy.name)
        copy.delete()


def _backups_for(place: Place, *, gets_new_copies: bool) -> list[Backup]:
    """Newest first. One that holds erased words waits for its rewrite."""
    backups = Backup.objects.good().exclude(pk__in=files_with_erased_content().values("pk"))
    return list(backups if gets_new_copies else backups.filter(copies__place=place.address).distinct())


def _copy(backup: Backup, place: Place) -> None:
    key = None if backup.is_encrypted else key_for_leaving(current_plan())
    name = backup.file_name + (ENCRYPTED_SUFFIX if key else "")
    content = {"clean_until": backup.clean_until, "public_key": public_key_of(key) if key else ""}
    copies = backup.copies.filter(place=place.address)
    if not copies.filter(name=name, is_sound=True, **content).exists():
        if not _is_intact(backup):
            return
        report(Stage.COPYING)
        # The row comes first, so that no crash leaves a file that nothing would rewrite or remove.
        copy, _is_new = BackupCopy.objects.get_or_create(
            place=place.address, name=name, defaults={"backup": backup, "snapshot_at": backup.taken_at, **content}
        )
        with _as_it_leaves(backup, key) as path:
            place.put(name, path)
            stored = {"backup": backup, "checksum": checksum_of(path), "is_sound": True, "is_foreign": False}
        BackupCopy.objects.filter(pk=copy.pk).update(**stored, **content)
    # The same backup from before encryption was turned on or off.
    for other in copies.exclude(name=name):
        place.remove(other.name)
        other.delete()


def _is_intact(backup: Backup) -> bool:
    """A damaged file must not replace a sound copy. It has failed its check, which is no fault of the place."""
    try:
        require_same_file(backup)
    except Refusal as refusal:
        Backup.objects.filter(pk=backup.pk).update(check_error=str(refusal), check_dismissed=False)
        return False
    return True


@contextmanager
def _as_it_leaves(backup: Backup, key: x25519.Identity | None) -> Iterator[Path]:
    with explained(_("Cannot copy %(name)s") % {"name": backup.file_name}), file_in_transit() as path:
        if key:
            with backup.path.open("rb") as plain, path.open("wb") as file:
                encrypt(plain, file, key)
        yield path if key else backup.path


def _merge_ledger_into(place: Place) -> None:
    """The place may know of erasures that this installation does not."""
    with (
        explained(_("Cannot copy the ledger of erasures")),
        FileLock(settings.DATA_DIR / "erasures-copy.lock"),
        TemporaryDirectory() as folder,
    ):
        ours, draft = read_ledger(ledger_path()), Path(folder, LEDGER_NAME)
        draft.touch()
        was_there = place.fetch(LEDGER_NAME, draft)
        try:
            has_grown = extend_ledger(draft, ours)
        except Unavailable as damage:
            message = _("%(name)s in %(place)s is damaged; mend or remove it.")
            raise Unavailable(message % {"name": LEDGER_NAME, "place": place.address}) from damage
        if has_grown or not was_there:
            place.put(LEDGER_NAME, draft)


def _note_errors(errors: dict[str, str]) -> None:
    # Looking first spares SQLite a write.
    if errors != current_plan().copy_errors:
        with transaction.atomic():
            plan = locked_plan()
            plan.copy_errors = errors
            plan.save(update_fields=["copy_errors"])
