"""An agent's name can hold any character, so it travels in the query rather than in the path."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpResponse
from django.utils.translation import gettext as _

from memoryhub.errors import NotFound
from memoryhub.queries.agents import agent_names
from memoryhub.web.parsing import is_untouched
from memoryhub.web.requests import View, WorkspaceRequest, in_workspace


def about_agent(view: Callable[[WorkspaceRequest, str], HttpResponse]) -> View:
    """Hands the view the name of an agent that the workspace knows."""

    @wraps(view)
    def with_name(request: WorkspaceRequest) -> HttpResponse:
        asked = request.GET.get("agent", "")
        # A name that has been through a form comes back with other line breaks.
        alike = [name for name in agent_names(request.actor) if is_untouched(asked, name)]
        if not alike:
            raise NotFound(_("No such agent."))
        return view(request, asked if asked in alike else alike[0])

    return in_workspace(with_name)
