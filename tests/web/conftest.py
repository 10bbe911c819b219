import pytest

from tests.cast import signed_in


@pytest.fixture
def browser(reviewer):
    return signed_in(reviewer)


@pytest.fixture
def conflict(team, agent):
    """The older memory and the newer one, with their card in the inbox."""
    sides = agent.remember("Deploys are on Tuesday"), agent.remember("Deploys are on Thursday")
    team.scan()
    return sides
