import io
import json

import pyrage
import pytest
from django.core.management import CommandError, call_command

from memoryhub.backups.keys import all_keys
from memoryhub.erasure.erasing import erase_memory
from memoryhub.erasure.ledger import ledger_path
from memoryhub.models import Backup, BackupPlan, Memory
from tests.backups.helpers import back_up, plain_bytes, run_memoryhub, write
from tests.restoring.helpers import move_to_new_machine

pytestmark = pytest.mark.slow


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.processes
def test_a_backup_restores_on_a_new_machine(ada, tmp_path, capsys):
    call_command("backup", "create", "--json")
    made = json.loads(capsys.readouterr().out)

    restored = run_memoryhub("backup", "restore", made["path"], data_folder=tmp_path / "new machine")

    assert (made["verified"], made["counts"]["memories"]) == (True, 3)
    assert restored.returncode == 0
    assert restored.stderr.startswith("Warning: no erasures.jsonl")
    assert "3 memories" in restored.stdout


def test_a_key_that_is_given_once_is_kept_by_a_restore_and_not_by_a_look(ada, settings, tmp_path):
    key, key_file = pyrage.x25519.Identity.generate(), tmp_path / "saved.key"
    key_file.write_text(str(key))
    path = move_to_new_machine(back_up(), settings, tmp_path)
    path.write_bytes(pyrage.encrypt(path.read_bytes(), [key.to_public()]))

    call_command("backup", "verify", str(path), "--key-file", key_file)
    call_command("backup", "restore", path, "--key-file", key_file, "--dry-run")
    assert all_keys() == []
    call_command("backup", "restore", path, "--key-file", key_file)

    assert (Memory.objects.count(), [str(one) for one in all_keys()]) == (3, [str(key)])
    call_command("backup", "verify", Backup.objects.get().path)


@pytest.mark.parametrize(("name", "complaint"), [("absent", "No such file"), ("empty", "not a whole key")])
def test_a_bad_key_file_is_named(tmp_path, name, complaint):
    (tmp_path / "empty").touch()

    with pytest.raises(CommandError, match=f"--key-file.*{complaint}"):
        call_command("backup", "verify", "some-file", "--key-file", tmp_path / name)


def test_a_failed_verification_still_answers_in_json(tmp_path, capsys):
    (tmp_path / "nothing").touch()

    with pytest.raises(CommandError, match="empty file"):
        call_command("backup", "verify", str(tmp_path / "nothing"), "--json")

    assert json.loads(capsys.readouterr().out) == {"verified": False, "error": "The backup is an empty file."}


@pytest.mark.parametrize("arguments", [["create"], ["verify", "some-file"], ["restore", "some-file", "--dry-run"]])
def test_so_does_a_failure_to_start(arguments, capsys):
    ledger_path().write_text("garbage")

    with pytest.raises(CommandError, match="Line 1 of the ledger") as failure:
        call_command("backup", *arguments, "--json")

    assert json.loads(capsys.readouterr().out) == {"verified": False, "error": str(failure.value)}


def test_newer_data_is_overwritten_only_with_consent(ada, backup, monkeypatch):
    write(ada, "The shop cat is called Biscuit")

    for stdin, complaint in [(io.StringIO("y\n"), "Add --yes"), (Terminal("\n"), "Nothing was restored")]:
        monkeypatch.setattr("sys.stdin", stdin)
        with pytest.raises(CommandError, match=complaint):
            call_command("backup", "restore", str(backup.path))
        assert Memory.objects.count() == 4

    monkeypatch.setattr("sys.stdin", Terminal("y\n"))
    call_command("backup", "restore", str(backup.path))
    assert Memory.objects.count() == 3


def test_a_terminal_sees_the_preview_before_the_question(ada, backup, monkeypatch, capsys):
    write(ada, "The shop cat \x1b[2Jis called Biscuit")
    monkeypatch.setattr("sys.stdin", Terminal("n\n"))

    with pytest.raises(CommandError, match="Nothing was restored"):
        call_command("backup", "restore", str(backup.path))

    shown = capsys.readouterr().err
    assert shown.index("Biscuit") < shown.index("older than the live data") < shown.index("[y/N]")
    assert "\x1b" not in shown


def test_so_is_a_script_warned(ada, backup, capsys):
    write(ada, "The shop cat is called Biscuit")

    call_command("backup", "restore", str(backup.path), "--yes")

    assert "older than the live data. Changes made since: 1." in capsys.readouterr().err


def test_changes_made_while_the_question_waits_are_asked_about(ada, backup, monkeypatch):
    class Slow(Terminal):
        def readline(self):
            write(ada, "Stalls open at six")
            return super().readline()

    monkeypatch.setattr("sys.stdin", Slow("y\nn\n"))

    with pytest.raises(CommandError, match="Nothing was restored"):
        call_command("backup", "restore", str(backup.path))


def test_a_dry_run_changes_nothing_even_with_yes(ada, backup, capsys):
    write(ada, "The shop cat is called Biscuit")

    call_command("backup", "restore", str(backup.path), "--dry-run", "--json", "--yes", "--workspace", "Harbour Books")

    out, err = capsys.readouterr()
    memories = json.loads(out)["workspaces"][0]["memories"]
    assert (memories["lost"], memories["samples"][0]["now"]) == (1, "The shop cat is called Biscuit")
    assert (Memory.objects.count(), err) == (4, "")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--workspace", ""], "name a workspace"),
        (["--memory", "seven"], "invalid UUID"),
        (["--json"], "only together with --dry-run"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, complaint):
    with pytest.raises(CommandError, match=complaint):
        call_command("backup", "restore", "some-file", "--yes", *options)


def test_a_fall_and_a_failed_copy_are_warned_of(ada, backup, capsys):
    BackupPlan.objects.update(peak_counts={"memories": 5000}, copy_folder="/not/mounted")

    call_command("backup", "create", "--json")

    out, err = capsys.readouterr()
    assert json.loads(out)["verified"]
    assert "a copy failed" in err
    assert "memories fell from 5,000 to 3" in err


def test_rewrite_takes_erased_words_out_of_the_stored_backups(ada, capsys):
    cat = write(ada, "The shop cat is called Biscuit")
    backup = back_up()
    erase_memory(cat.id, actor=ada)
    sound = backup.path.read_bytes()

    backup.path.write_bytes(sound[:-9])
    with pytest.raises(CommandError, match="still hold erased content: 1"):
        call_command("backup", "rewrite")
    backup.path.write_bytes(sound)
    call_command("backup", "rewrite")

    assert "Backups rewritten: 1." in capsys.readouterr().out
    assert b"Biscuit" not in plain_bytes(backup.path)
