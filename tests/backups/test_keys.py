import io

import pyrage
import pytest
from pyrage.x25519 import Identity

from memoryhub.backups import keys
from memoryhub.backups.encryption import LockedBackup, decrypted
from memoryhub.errors import Invalid, Outdated, Unavailable

KEY = Identity.generate()
TEXT = keys.key_file_text(KEY)


@pytest.fixture(autouse=True)
def backup_folder():
    """These tests need no database."""


def open_with(text, *, encrypted_for=KEY):
    with decrypted(io.BytesIO(pyrage.encrypt(b"Words", [encrypted_for.to_public()])), key=text) as plain:
        return plain.read()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", ""),
        f"  {str(KEY)[:40]}\n  {str(KEY)[40:]} \n# From the office",
        TEXT.lower(),
        TEXT.encode("utf-16").decode(errors="replace"),
    ],
    ids=["windows", "one line", "wrapped", "lower case", "utf-16"],
)
def test_a_key_opens_however_it_was_kept(text):
    assert open_with(text) == b"Words"


@pytest.mark.parametrize(
    ("text", "refusal", "cause"),
    [
        ("", LockedBackup, "lacks its key"),
        (str(Identity.generate()), LockedBackup, "encrypted with another"),
        (keys.public_key_of(KEY), Invalid, "not a whole key"),
        (str(KEY)[:-1] + "B", Invalid, "wrong or missing character"),
    ],
    ids=["none", "another", "public", "mistyped"],
)
def test_a_key_that_does_not_open_is_refused_by_cause(text, refusal, cause):
    with pytest.raises(refusal, match=cause):
        open_with(text)


def test_an_adopted_key_takes_the_place_of_one_that_nobody_saved(settings):
    unsaved = keys.current_key()

    keys.adopt_key(TEXT)

    assert (str(keys.current_key()), keys.has_saved_key(), keys.key_to_save()) == (str(KEY), True, None)
    assert open_with("", encrypted_for=unsaved) == b"Words"
    assert (settings.DATA_DIR / keys.SAVED_KEYS).stat().st_mode & 0o077 == 0


def test_beside_a_saved_key_an_adopted_one_only_opens():
    saved = keys.key_to_save()
    keys.mark_saved(keys.public_key_of(saved))

    keys.adopt_key(TEXT)

    assert (str(keys.current_key()), open_with("")) == (str(saved), b"Words")


def test_a_replaced_key_still_opens_and_only_the_one_shown_can_be_saved():
    keys.adopt_key(TEXT)
    keys.make_new_key()
    new = keys.key_to_save()

    with pytest.raises(Outdated):
        keys.mark_saved(keys.public_key_of(Identity.generate()))
    keys.mark_saved(keys.public_key_of(new))

    assert (str(keys.current_key()), open_with("")) == (str(new), b"Words")


def test_a_damaged_key_file_is_named_and_never_replaced(settings):
    (path := settings.DATA_DIR / keys.SAVED_KEYS).write_text("Rot")

    with pytest.raises(Unavailable, match=r"backup-keys\.txt is damaged"):
        keys.current_key()

    assert path.read_text() == "Rot"
