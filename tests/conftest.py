import pytest
from django.conf import settings
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from memoryhub.inference.files import fetch_model, find_model
from memoryhub.inference.local import Embedder, Judge
from memoryhub.models import User
from tests.cast import PASSWORD, Team
from tests.fake_models import FakeEmbedder, FakeJudge
from tests.hub import Hub

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_recalls_from_other_tests(monkeypatch):
    monkeypatch.setattr("memoryhub.actions.recalling._buffer", {})


@pytest.fixture(autouse=True)
def _own_data_folder(settings, tmp_path_factory):
    """The ledger of erasures outlives any database, a test's too."""
    settings.DATA_DIR = tmp_path_factory.mktemp("data")
    settings.BACKUP_DIR = settings.DATA_DIR / "backups"


@pytest.fixture
def team(db):
    return Team("Harbour")


@pytest.fixture
def outsiders(db):
    return Team("Elsewhere")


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
    monkeypatch.setattr("memoryhub.engines.embedder", lambda: embedder)
    monkeypatch.setattr("memoryhub.engines.has_embedder", lambda: True)
    return embedder


@pytest.fixture
def fake_judge(monkeypatch, fake_embedder):
    judge = FakeJudge()
    monkeypatch.setattr("memoryhub.engines.judge", lambda: judge)
    monkeypatch.setattr("memoryhub.engines.has_judge", lambda: True)
    monkeypatch.setattr("memoryhub.actions.judging.shipped_calibration", lambda **_: judge.calibration)
    return judge


def _real_model(name):
    return find_model(name, None) or fetch_model(name, None, lambda share: None)


@pytest.fixture(scope="session")
def embedder():
    return Embedder(_real_model(settings.EMBEDDING_MODEL))


@pytest.fixture(scope="session")
def judge():
    return Judge(_real_model(settings.JUDGE_MODEL))
