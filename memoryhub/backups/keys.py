"""The keys of encrypted backups: those of MEMORYHUB_BACKUP_KEY_FILE, or else ones that memoryhub makes.

Its own lie in two age identity files in the data folder. A new key waits in one until somebody has saved it, and then
moves to the top of the other. No key is ever dropped, so this installation opens whatever it has encrypted.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock
from pyrage import IdentityError, x25519

from memoryhub import environment
from memoryhub.backups.failures import explained
from memoryhub.core.disk import replacing
from memoryhub.errors import Invalid, Outdated, Unavailable
from memoryhub.models import BackupPlan

SAVED_KEYS = "backup-keys.txt"
UNSAVED_KEY = "backup-key-unsaved.txt"
_KEY = re.compile(r"AGE-SECRET-KEY-1[0-9A-Z]{58}")


def all_keys() -> list[x25519.Identity]:
    """The first one encrypts, and any of them opens."""
    return [*environment.backup_keys(), *_read(SAVED_KEYS), *_read(UNSAVED_KEY)]


def current_key() -> x25519.Identity:
    """Makes one if there is none."""
    if not all_keys():
        make_new_key()
    return all_keys()[0]


def key_for_leaving(plan: BackupPlan) -> x25519.Identity | None:
    """None if copies are to be plain."""
    return current_key() if is_key_from_settings() or plan.encryption == BackupPlan.Encryption.ON else None


def is_key_from_settings() -> bool:
    return bool(settings.BACKUPS_ARE_ENCRYPTED)


def has_saved_key() -> bool:
    """Whether somebody has the key that encrypts."""
    return is_key_from_settings() or Path(settings.DATA_DIR, SAVED_KEYS).exists()


def key_to_save() -> x25519.Identity | None:
    """The only key that may be shown: one that nobody has saved yet."""
    if not has_saved_key():
        make_new_key()
    return next(iter(_read(UNSAVED_KEY)), None)


def make_new_key() -> None:
    """A key that nobody has saved yet is as good as new, and stays."""
    with _changing_keys():
        if not _read(UNSAVED_KEY):
            _write(UNSAVED_KEY, [x25519.Identity.generate()])


def mark_saved(public_key: str) -> None:
    """Call it with the key that was shown. It is never shown again."""
    with _changing_keys():
        keys = [*_read(UNSAVED_KEY), *_read(SAVED_KEYS)]
        if not keys or public_key_of(keys[0]) != public_key:
            raise Outdated(_("The key has changed since you looked. Look at it again."))
        _keep_as_saved(keys)


def adopt_key(text: str) -> None:
    """The key that opened a restored backup encrypts from then on, unless somebody has saved this installation's."""
    given = parse_keys(text)
    with _changing_keys():
        _keep_as_saved([*_read(SAVED_KEYS), *given, *_read(UNSAVED_KEY)])


def parse_keys(text: str) -> list[x25519.Identity]:
    """Finds the keys in what a person pasted or uploaded, however a mail or an editor has wrapped it."""
    try:
        keys = [x25519.Identity.from_str(key) for key in _KEY.findall(re.sub(r"[\s\0]", "", text).upper())]
    except IdentityError:
        raise Invalid(_("The key has a wrong or missing character. Copy it again.")) from None
    if not keys:
        raise Invalid(_("That is not a whole key. A key starts with AGE-SECRET-KEY-1 and has 74 characters."))
    return keys


def public_key_of(key: x25519.Identity) -> str:
    return str(key.to_public())


def key_file_text(*keys: x25519.Identity) -> str:
    """As `age --identity` and MEMORYHUB_BACKUP_KEY_FILE read it."""
    return "".join(f"# public key: {key.to_public()}\n{key}\n" for key in keys)


@contextmanager
def _changing_keys() -> Iterator[None]:
    with explained(_("Cannot store the backup key")), FileLock(settings.DATA_DIR / "backup-keys.lock"):
        yield


def _keep_as_saved(keys: Sequence[x25519.Identity]) -> None:
    _write(SAVED_KEYS, list({str(key): key for key in keys}.values()))
    Path(settings.DATA_DIR, UNSAVED_KEY).unlink(missing_ok=True)


def _read(name: str) -> list[x25519.Identity]:
    path = Path(settings.DATA_DIR, name)
    with explained(_("Cannot read %(path)s") % {"path": path}):
        try:
            return parse_keys(path.read_text("utf-8", errors="replace"))
        except FileNotFoundError:
            return []
        except Invalid as damage:
            message = _("%(path)s is damaged. Put the key that you saved in its place, or remove it to get a new one.")
            raise Unavailable(message % {"path": path}) from damage


def _write(name: str, keys: Sequence[x25519.Identity]) -> None:
    with replacing(Path(settings.DATA_DIR, name)) as file:
        file.write(key_file_text(*keys).encode())
