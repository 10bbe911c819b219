"""A workspace's other writers must not wait for screening."""

import pytest

from memoryhub.core import locks
from memoryhub.screening import prose, secrets


@pytest.mark.parametrize("with_key", [False, True])
@pytest.mark.parametrize("write", ["memory", "batch", "edit", "signal", "proposal"])
def test_a_text_is_searched_once_and_before_the_lock(agent, monkeypatch, write, with_key):
    ids = [agent.ok("POST", "/memories", {"text": f"The ferry leaves at {hour}"})["id"] for hour in (9, 10)]
    text, steps = f"The {write} of the timetable says so {'twice' if with_key else 'once'}", []
    method, path, body = {
        "memory": ("POST", "/memories", {"text": text}),
        "batch": ("POST", "/memories/batch", {"items": [{"text": text}]}),
        "edit": ("PATCH", f"/memories/{ids[0]}", {"text": text, "version": 1}),
        "signal": ("POST", f"/memories/{ids[0]}/signals", {"kind": "helped", "note": text}),
        "proposal": ("POST", "/proposals", {"kind": "conflict", "memory_ids": ids, "reason": text}),
    }[write]

    def note(module, name):
        search = getattr(module, name)
        monkeypatch.setattr(module, name, lambda read: (read == text and steps.append(name)) or search(read))

    note(secrets, "shaped_secrets")
    note(prose, "tokens_of")
    monkeypatch.setattr(locks, "lock", lambda _workspace: steps.append("lock"))
    send, headers = getattr(agent.client, method.lower()), {"Idempotency-Key": "1"} if with_key else {}

    assert send(f"/api/v1{path}", body, "application/json", headers=headers).status_code < 300
    assert set(steps[:2]) == {"shaped_secrets", "tokens_of"}
    assert set(steps[2:]) == {"lock"}
