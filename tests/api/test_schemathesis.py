"""Requests made up from our OpenAPI document get no 5xx. The variables below make a longer run, or another."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.processes

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", "3"))
PHASES = os.environ.get("SCHEMATHESIS_PHASES", "fuzzing")
SEED = os.environ.get("SCHEMATHESIS_SEED", "8")
CONFIG = """
[generation]
database = "none"
no-shrink = true

[parameters]
{parameters}

[dictionaries]
{dictionaries}
"""
# Where each kind of value goes, nine times in ten.
PLACES = {
    "memories": ["path.memory_id", "body.memory_ids[*]"],
    "conversations": ["path.conversation_id", "query.conversation_id", "body.conversation_id"],
    "proposals": ["path.proposal_id", "body.proposal_ids[*]"],
    "batches": ["path.batch_id"],
    "versions": ["body.version"],
    "texts": ["body.text", "body.query", "body.turns[*].text", "body.items[*].text"],
    "moments": ["body.observed_at", "body.expires_at", "body.as_of", "body.turns[*].at"],
    "users": ["body.user_id", "query.user_id"],
}


def real_values(hub, admin, agent):
    lesson = {"kind": "lesson", "applies_when": "In the Lyon ledger", "basis": "Its header"}
    items = [
        {"text": f"Crate {number} is in bay {number}", **fields}
        for number, fields in enumerate(
            4 * [{}, {"user_id": "ann"}, {"tier": "identity"}, {"kind": "question"}, lesson]
        )
    ]
    memories = hub.api(agent, "POST", "/memories/batch", {"items": items})["items"]
    talk = {"turns": [{"speaker": "Ann", "text": "I like tea"}]}
    talks = [hub.api(agent, "POST", "/conversations", talk) for _ in range(6)]
    proposals = [one["id"] for one in hub.api(admin, "GET", "/proposals")["items"]]
    batch = hub.api(admin, "POST", "/batches", {"action": "approve", "proposal_ids": proposals[:2]})
    return {
        "memories": [one["id"] for one in memories],
        "conversations": [one["id"] for one in talks],
        "proposals": proposals,
        "batches": [batch["id"]],
        "versions": [1, 2],
        "texts": ["Crate 3 is in bay 4", "周五下午开预算会议", "<b>100%</b> '; -- {{ x }}"],
        "moments": ["1000-01-01T00:00:00+14:00", "2024-02-29T23:59:59.999999Z"],
        "users": ["ann", "bo"],
    }


def config_for(values):
    parameters = (
        f'"{place}" = {{ dictionary = "{name}", probability = 0.9 }}' for name in values for place in PLACES[name]
    )
    dictionaries = (f"{name} = {{ values = {json.dumps(some)} }}" for name, some in values.items())
    return CONFIG.format(parameters="\n".join(parameters), dictionaries="\n".join(dictionaries))


def test_no_request_gets_a_server_error(hub):
    hub.serve()
    admin, agent = hub.token("--member", "ada", "--role", "admin"), hub.token("--agent", "scribe")
    (hub.folder / "schemathesis.toml").write_text(config_for(real_values(hub, admin, agent)))

    for token in (agent, admin):
        options = {
            "header": f"Authorization: Bearer {token}",
            "checks": "not_a_server_error",
            "phases": PHASES,
            "max-examples": EXAMPLES,
            "seed": SEED,
            "suppress-health-check": "all",
            "warnings": "off",
        }
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{hub.url}/api/v1/openapi.json"]
        command += [f"--{name}={value}" for name, value in options.items()]
        env = os.environ | {"NO_PROXY": "*", "no_proxy": "*"}
        done = subprocess.run(command, cwd=hub.folder, env=env, capture_output=True, text=True, check=False)

        print(done.stdout)
        assert done.returncode == 0, done.stdout + done.stderr + hub.output()
    assert "Traceback" not in hub.output()
