import gc
import os
import shutil
from uuid import uuid4

import pytest
from django.conf import settings
from django.db import connection
from django.utils import translation
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from memoryhub.inference.files import fetch_model, find_model
from memoryhub.inference.local import Embedder, Judge
from memoryhub.models import User
from tests.cast import PASSWORD, SharedTeam
from tests.fake_models import FakeEmbedder, FakeJudge
from tests.hub import Hub, schema_digest

HARBOUR, ELSEWHERE = SharedTeam("Harbour"), SharedTeam("Elsewhere")

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")


def pytest_collection_finish():
    """What has been loaded by now stays, so the collector need not walk it again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def _cached_database(request, django_db_modify_db_settings):
    """On SQLite, the file in which the migrated database is kept until a migration or a pinned library changes."""
    if not settings.DATABASES["default"]["ENGINE"].endswith("sqlite3"):
        return None
    cached = request.config.cache.mkdir("databases") / schema_digest()
    if cached.exists():
        shutil.copy(cached, settings.DATABASES["default"]["TEST"]["NAME"])
    return cached


@pytest.fixture(scope="session")
def django_db_keepdb(_cached_database):
    return _cached_database is not None


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, _cached_database, django_db_blocker):
    if _cached_database and not _cached_database.exists():
        draft = _cached_database.with_suffix(f".{os.getpid()}")
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(draft)])
        draft.replace(_cached_database)


@pytest.fixture(autouse=True)
def _no_counts_from_other_tests(monkeypatch):
    monkeypatch.setattr("memoryhub.memories.usage._buffer", {})


@pytest.fixture(autouse=True)
def _no_language_from_other_tests():
    """A request leaves its language active in the thread."""
    translation.deactivate()


@pytest.fixture(autouse=True)
def _own_data_folder(settings, tmp_path_factory):
    """The ledger of erasures outlives any database, a test's too."""
    settings.DATA_DIR = tmp_path_factory.mktemp(uuid4().hex[:12], numbered=False)
    settings.BACKUP_DIR = settings.DATA_DIR / "backups"


@pytest.fixture
def team(db):
    return HARBOUR()


@pytest.fixture
def outsiders(db):
    return ELSEWHERE()


@pytest.fixture
def agent(team):
    return team.agent


@pytest.fixture
def reviewer(team):
    return team.reviewer


@pytest.fixture
def owner(db):
    return User.objects.create_superuser("owner", password=PASSWORD)


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path) as hub:
        yield hub


@pytest.fixture
def fake_embedder(monkeypatch):
    embedder = FakeEmbedder()
    monkeypatch.setattr("memoryhub.core.engines.embedder", lambda: embedder)
    monkeypatch.setattr("memoryhub.core.engines.has_embedder", lambda: True)
    return embedder


@pytest.fixture
def fake_judge(monkeypatch, fake_embedder):
    judge = FakeJudge()
    monkeypatch.setattr("memoryhub.core.engines.judge", lambda: judge)
    monkeypatch.setattr("memoryhub.core.engines.has_judge", lambda: True)
    monkeypatch.setattr("memoryhub.conflicts.judging.shipped_calibration", lambda **_: judge.calibration)
    return judge


def _real_model(name):
    return find_model(name, None) or fetch_model(name, None, lambda share: None)


@pytest.fixture(scope="session")
def embedder():
    return Embedder(_real_model(settings.EMBEDDING_MODEL))


@pytest.fixture(scope="session")
def judge():
    return Judge(_real_model(settings.JUDGE_MODEL))
