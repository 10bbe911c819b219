"""A body with very many faults is refused for the first, without the work of listing the rest."""

import pytest


@pytest.mark.parametrize(
    ("path", "body", "detail"),
    [
        ("/memories", {"text": "Ann rows", **{f"key{n}": n for n in range(100)}}, "Has more than 50 unknown fields."),
        ("/recall", {"query": "Ann", "tiers": ["x"] * 9}, "tiers.0: Input should be 'identity', 'fact' or 'archive'."),
        ("/conversations", {"turns": [{"speaker": "Ann"}] * 9}, "turns.0.text: Field required."),
    ],
)
def test_only_the_first_fault_is_worked_out(agent, path, body, detail):
    response = agent.send("POST", path, body)
    assert (response.status_code, response.json()["detail"]) == (422, detail)
