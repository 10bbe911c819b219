"""A person's word that what the scanner took for a secret is none. Only a form in the browser can give it."""

from dataclasses import replace

from memoryhub.access import Actor
from memoryhub.web.requests import WorkspaceRequest

CHECKBOX = "not_a_secret"


def writer_of(request: WorkspaceRequest) -> Actor:
    return replace(request.actor, overrules_scanner=CHECKBOX in request.POST)
