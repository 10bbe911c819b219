"""Compose reads the file, and what it would run in containers runs here as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from tests.crash.servers import Postgres, Redis, reserved_port, succeeds
from tests.hub import ROOT, Hub, eventually

pytestmark = pytest.mark.services

OURS = ("web", "worker", "beat")
DOCKERFILE = (ROOT / "deploy" / "Dockerfile").read_text()
IMAGE_VARIABLES = dict(re.findall(r"^ENV (\w+)=(/\w+)$", DOCKERFILE, re.MULTILINE))
CHOICES = {"MEMORYHUB_URL": "https://memory.example.com", "POSTGRES_PASSWORD": "fake/pw@1:2"}


def compose_config(folder, **choices):
    """With the example's .env, filled in."""
    assert shutil.which("docker-compose"), "Put `docker-compose` on PATH; conda-forge has it."
    variables = (ROOT / "deploy" / "env.example").read_text()
    for name, value in choices.items():
        variables = variables.replace(f"\n{name}=\n", f"\n{name}={value}\n")
    (folder / ".env").write_text(variables)
    shutil.copy(ROOT / "deploy" / "compose.yaml", folder)
    command = ["docker-compose", "config", "--format", "json"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


@pytest.fixture
def services(tmp_path):
    done = compose_config(tmp_path, **CHOICES)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("missing", CHOICES)
def test_there_is_no_default_password_or_address(tmp_path, missing):
    done = compose_config(tmp_path, **{**CHOICES, missing: ""})

    assert (done.returncode != 0, missing in done.stderr) == (True, True)


def test_only_the_web_process_is_published_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]

    assert published == [("web", "127.0.0.1")]


def test_every_process_shares_the_volumes_and_the_images_user_owns_them(services):
    data, cache = IMAGE_VARIABLES["MEMORYHUB_DATA_DIR"], IMAGE_VARIABLES["XDG_CACHE_HOME"]
    wanted = {data: "data", f"{data}/backups": "backups", cache: "models"}

    for name in OURS:
        assert {volume["target"]: volume["source"] for volume in services[name]["volumes"]} == wanted
    assert set(re.search(r"install -d .* -g memoryhub (.*)", DOCKERFILE)[1].split()) == set(wanted)
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.MULTILINE) == re.findall(r"--uid ([1-9]\d*)", DOCKERFILE) != []


def test_its_commands_and_health_checks_make_a_working_installation(services, tmp_path):
    account = services["postgres"]["environment"]
    with (
        Postgres(account["POSTGRES_USER"], account["POSTGRES_PASSWORD"]) as postgres,
        Redis(services["redis"]["command"]) as broker,
        reserved_port() as port,
    ):
        places = {"0.0.0.0": "127.0.0.1", "@postgres:": "@127.0.0.1:", "//redis:": "//127.0.0.1:"}
        places |= {"8000": str(port), "5432": str(postgres.port), "6379": str(broker.port)}

        def here(words):
            """Only addresses and ports differ from the containers'."""
            return [re.sub("|".join(map(re.escape, places)), lambda found: places[found[0]], word) for word in words]

        def is_healthy(name):
            _form, program, *arguments = here(services[name]["healthcheck"]["test"])
            return succeeds(sys.executable if program == "python" else program, *arguments)

        assert not any(is_healthy(name) for name in ("postgres", "redis", "web"))
        with psycopg.connect(postgres.start().url, password=account["POSTGRES_PASSWORD"], autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {account['POSTGRES_DB']}")
        broker.start()
        assert (is_healthy("postgres"), is_healthy("redis")) == (True, True)

        (entrypoint,) = json.loads(re.search(r"^ENTRYPOINT (.*)", DOCKERFILE, re.MULTILINE)[1])
        variables = {name: f"{tmp_path}{folder}" for name, folder in IMAGE_VARIABLES.items()}
        environment = services["web"]["environment"]
        assert [services[name]["environment"] for name in OURS] == [environment] * len(OURS)
        variables |= zip(environment, here(environment.values()), strict=True)
        with Hub(tmp_path, command=[Path(sys.executable).with_name(entrypoint)], **variables) as hub:
            hub.url = f"http://127.0.0.1:{port}"
            processes = [hub.start(*here(services[name]["command"]), name=name) for name in OURS]
            token = hub.token("--agent", "scribe")
            eventually(lambda: "memoryhub is at" in hub.output("web") and is_healthy("web"), seconds=240)

            for day in ("Tuesday", "Thursday"):
                hub.api(token, "POST", "/memories", {"text": f"Deploys are on {day}"})

            (card,) = eventually(lambda: hub.api(token, "GET", "/proposals")["items"], seconds=240)
            assert card["kind"] == "conflict"
            assert f"{CHOICES['MEMORYHUB_URL']}/setup/" in hub.output("web")
            # Only the clock asks for this one.
            eventually(lambda: list((hub.data / "backups").glob("memoryhub-*.zst")), seconds=240)
            for process in processes:
                process.terminate()
            assert [process.wait(120) for process in processes] == [0, 0, 0]
