"""A body with very many faults is refused for the first, without the work of listing the rest."""

import pytest

UNKNOWN = {f"key{n}": n for n in range(100)}
IDS = [f"00000000-0000-7000-8000-{n:012}" for n in range(9)]
NULLS, FILE = dict.fromkeys(IDS), {"address": "/notes.md", "pieces": []}


@pytest.mark.parametrize(
    ("request_line", "body", "detail"),
    [
        ("POST /memories", {"text": "Ann rows", **UNKNOWN}, "Has more than 50 unknown fields."),
        ("POST /memories/batch", {"items": [], **UNKNOWN}, "Has more than 50 unknown fields."),
        ("PATCH /policy", UNKNOWN, "Has too many unknown fields."),
        (
            "POST /recall",
            {"query": "Ann", "tiers": ["x"] * 9},
            "tiers.0: Input should be 'identity', 'fact' or 'archive'.",
        ),
        ("POST /conversations", {"turns": [{"speaker": "Ann"}] * 9}, "turns.0.text: Field required."),
        ("PUT /memories/pieces", FILE | {"pieces": [{}] * 9}, "pieces.0.text: Field required."),
        ("PUT /memories/pieces", FILE | {"read": NULLS}, f"read.{IDS[0]}: Input should be a valid integer."),
        (
            f"POST /proposals/{IDS[0]}/decision",
            {"action": "keep_both", "contexts": NULLS},
            f"contexts.{IDS[0]}: Input should be a valid string.",
        ),
    ],
)
def test_only_the_first_fault_is_worked_out(agent, request_line, body, detail):
    response = agent.send(*request_line.split(), body)
    assert (response.status_code, response.json()["detail"]) == (422, detail)


@pytest.mark.parametrize("field", ["sensitivity", "autopilot"])
def test_only_the_first_unknown_kind_in_a_policy_is_named(agent, field):
    detail = agent.send("PATCH", "/policy", {field: UNKNOWN}).json()["detail"]
    assert ("key0" in detail, "key1" in detail) == (True, False)
