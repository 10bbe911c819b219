import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from memoryhub.models import User
from tests.cast import PASSWORD, Team
from tests.hub import Hub

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_recalls_from_other_tests(monkeypatch):
    monkeypatch.setattr("memoryhub.actions.recalling._buffer", {})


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
