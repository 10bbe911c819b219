import pytest

from memoryhub.formats.importing import FORMATS
from tests.importing.engine import SCRIPTED


@pytest.fixture
def scripted(monkeypatch):
    """Chunks of three, and a list of the safety backups in place of them."""
    backups = []
    monkeypatch.setitem(FORMATS, SCRIPTED.name, SCRIPTED)
    monkeypatch.setattr("memoryhub.actions.importing.chunks.CHUNK_RECORDS", 3)
    monkeypatch.setattr("memoryhub.actions.pacing.REST_SECONDS", 0)
    monkeypatch.setattr("memoryhub.actions.importing.running.safeguard", lambda **about: backups.append(about))
    return backups
