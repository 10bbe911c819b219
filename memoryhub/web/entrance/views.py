"""Signing in with a password, and proving it again before a change to the account."""

from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.decorators import reauthentication_required
from allauth.account.views import LoginView
from allauth.core.exceptions import ReauthenticationRequired
from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

from memoryhub.models import User
from memoryhub.web.entrance.forms import SignInForm
from memoryhub.web.requests import View


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        has_owner = User.objects.filter(is_superuser=True).exists()
        return super().get_context_data(has_owner=has_owner, provider=settings.OIDC and settings.OIDC.name, **context)


def reauthenticated(view: View) -> View:
    """For a page with a form. allauth's own decorator would keep what was sent, even a password, in the session."""
    guarded: View = reauthentication_required(view)

    @wraps(view)
    def checked(request: HttpRequest, *arguments: Any) -> HttpResponse:
        try:
            return guarded(request, *arguments)
        except ReauthenticationRequired:
            method = get_adapter().get_reauthentication_methods(request.user)[0]
            return redirect_to_login(request.path, method["url"])

    return checked
