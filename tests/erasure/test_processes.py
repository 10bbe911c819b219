import json
from contextlib import suppress
from pathlib import Path

import pytest

from tests.backups.helpers import plain_bytes
from tests.hub import eventually

pytestmark = pytest.mark.processes


def bytes_of(path):
    """A rewrite's files come and go."""
    with suppress(FileNotFoundError, IsADirectoryError):
        return plain_bytes(path) if path.suffix == ".zst" else path.read_bytes()
    return b""


def test_a_marker_is_in_no_byte_of_a_running_installation_or_its_backups(hub):
    hub.serve()
    agent, admin = hub.token("--agent", "scribe"), hub.token("--member", "ada", "--role", "admin")
    talk = hub.api(agent, "POST", "/conversations", {"turns": [{"speaker": "Bo", "text": "Quokka leads design now"}]})
    texts = ("Quokka leads the design team.", "Quokka now leads the design team.")
    first, _second = (hub.api(agent, "POST", "/memories", {"text": t, "conversation_id": talk["id"]}) for t in texts)
    (merge,) = eventually(lambda: hub.api(admin, "GET", "/proposals")["items"])
    hub.api(admin, "POST", f"/proposals/{merge['id']}/decision", {"action": "approve", "note": "Quokka twice"})
    assert hub.api(agent, "POST", "/recall", {"query": "quokka"})["items"]
    backup = Path(json.loads(hub.run("backup", "create", "--json"))["path"])

    def files_holding():
        return {path for path in hub.folder.rglob("*") if b"quokka" in bytes_of(path).lower()}

    hub.api(admin, "DELETE", f"/memories/{first['id']}?erase=true&sources=true")

    assert hub.api(agent, "POST", "/recall", {"query": "quokka", "tiers": ["fact", "archive"]})["items"] == []
    assert eventually(lambda: not files_holding())
    hub.run("backup", "verify", backup)
