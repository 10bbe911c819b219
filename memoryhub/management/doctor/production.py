"""The settings that matter once others can reach the hub."""

from collections.abc import Iterator

from django.conf import settings
from django.core import checks

from memoryhub import environment
from memoryhub.management.doctor.findings import Finding, fault, ok, warning

WEAK_SECRET_KEY = "security.W009"
SHORTEST_TOKEN = 16


def check_production() -> Iterator[Finding]:
    address = settings.PUBLIC_URL
    fine = f"Set up for {address}." if address else "MEMORYHUB_URL is unset, which suits use on this machine."
    yield from list(_shortcomings()) or [ok(fine)]


def _shortcomings() -> Iterator[Finding]:
    if 0 < len(settings.METRICS_TOKEN) < SHORTEST_TOKEN:
        yield warning("MEMORYHUB_METRICS_TOKEN is short.", f"Use {SHORTEST_TOKEN} or more random characters.")
    if not settings.PUBLIC_URL:
        return
    if environment.proxy_count() is None:
        remedy = "Set MEMORYHUB_PROXY_COUNT to the number of reverse proxies."
        yield warning("Failed sign-ins are not throttled by address.", remedy)
    if not settings.PUBLIC_URL.startswith("https:"):
        remedy = "Put a proxy that ends TLS in front, and set MEMORYHUB_URL to its https:// address."
        yield warning("Passwords and tokens travel unencrypted.", remedy)
        return
    for issue in checks.run_checks(tags=[checks.Tags.security], include_deployment_checks=True):
        if issue.id == WEAK_SECRET_KEY:
            yield fault("The secret key is weak.", "Unset MEMORYHUB_SECRET_KEY, or give it 50 random characters.")
        elif not issue.is_silenced():
            yield warning(issue.msg, "Run: memoryhub check --deploy")
