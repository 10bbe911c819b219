"""An https address in MEMORYHUB_URL is all that production takes."""

import runpy

import pytest
from django.core.management import call_command

PUBLIC = "https://memory.example.org"


def settings_with(monkeypatch, address):
    monkeypatch.setenv("MEMORYHUB_URL", address)
    return runpy.run_module("memoryhub.settings")


@pytest.fixture
def production(settings, monkeypatch):
    for name, value in settings_with(monkeypatch, PUBLIC).items():
        if name.startswith(("SECURE_", "SILENCED_", "SESSION_", "CSRF_", "LANGUAGE_COOKIE_", "ALLOWED_", "PUBLIC_")):
            setattr(settings, name, value)


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
class TestWithAPublicAddress:
    def test_djangos_deployment_checks_pass(self, production, capsys):
        call_command("check", deploy=True, fail_level="DEBUG")
        assert "no issues (1 silenced)" in capsys.readouterr().out

    @pytest.mark.parametrize("headers", [{}, {"X-Forwarded-Proto": "https"}, {"X-Forwarded-Proto": "https, http"}])
    def test_a_proxied_page_insists_on_https(self, db, production, client, headers):
        response = client.get("/sign-in/", headers={"Host": "memory.example.org", **headers})
        assert response.status_code == 200
        assert response["Strict-Transport-Security"] == "max-age=31536000; includeSubDomains"
        assert response.cookies["memoryhub_csrf"]["secure"]

    def test_what_reached_the_proxy_in_the_clear_is_sent_to_the_public_address(self, production, client):
        response = client.get("/sign-in/", headers={"Host": "localhost", "X-Forwarded-Proto": "http"})
        assert (response.status_code, response["Location"]) == (301, f"{PUBLIC}/sign-in/")

    def test_agents_and_health_checks_on_the_same_machine_are_still_served(self, agent, production):
        for path in ("/healthz", "/api/v1/memories"):
            assert agent.client.get(path, headers={"Host": "127.0.0.1:8000"}).status_code == 200

    def test_a_plain_address_asks_for_no_https(self, monkeypatch):
        chosen = settings_with(monkeypatch, "http://hub.example.org:8000")
        assert not chosen.keys() & {"SECURE_SSL_REDIRECT", "SECURE_HSTS_SECONDS", "SESSION_COOKIE_SECURE"}


@pytest.mark.processes
def test_the_command_agrees(hub):
    done = hub.attempt("check", "--deploy", "--fail-level", "DEBUG", MEMORYHUB_URL=PUBLIC)
    assert (done.returncode, done.stderr) == (0, "")
