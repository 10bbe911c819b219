import pytest

from tests.mem0.door import Door


@pytest.fixture
def door(agent):
    return Door(agent)
