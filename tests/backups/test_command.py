import io
import json

import pytest
from django.core.management import CommandError, call_command

from memoryhub.models import Memory
from tests.backups.helpers import run_memoryhub, write


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.processes
def test_a_backup_restores_on_a_new_machine(ada, tmp_path, capsys):
    call_command("backup", "create", "--json")
    made = json.loads(capsys.readouterr().out)

    restored = run_memoryhub("backup", "restore", made["path"], data_folder=tmp_path / "new machine")

    assert (made["verified"], made["counts"]["memories"]) == (True, 3)
    assert (restored.returncode, restored.stderr) == (0, "")
    assert "3 memories" in restored.stdout


def test_a_failed_verification_still_answers_in_json(tmp_path, capsys):
    (tmp_path / "nothing").touch()

    with pytest.raises(CommandError, match="empty file"):
        call_command("backup", "verify", str(tmp_path / "nothing"), "--json")

    assert json.loads(capsys.readouterr().out) == {"verified": False, "error": "The backup is an empty file."}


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
