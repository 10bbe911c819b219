"""Signing in, and a forgotten password. Route names that begin with `account_` or `mfa_` are for allauth."""

import logging
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.decorators import reauthentication_required
from allauth.account.views import LoginView
from allauth.core import ratelimit
from allauth.core.exceptions import ReauthenticationRequired
from allauth.mfa.base.views import AuthenticateView
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView, redirect_to_login
from django.core.mail import EmailMessage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.i18n import set_language

from memoryhub.accounts import credentials
from memoryhub.models import User
from memoryhub.web.accounts import oidc
from memoryhub.web.accounts.adapters import throttle_key
from memoryhub.web.accounts.forms import ForgottenForm, NewPasswordForm, SignInForm
from memoryhub.web.forms import page_with_form, posted, status_of
from memoryhub.web.problems import too_many_requests
from memoryhub.web.requests import View

logger = logging.getLogger(__name__)

# Sent beside the request, whose duration or failure would otherwise tell that the address is known.
_outbox = ThreadPoolExecutor(max_workers=1, thread_name_prefix="reset-mail")


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_initial(self) -> dict[str, Any]:
        return {"login": self.request.GET.get("username", "")}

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


@login_not_required
@page_with_form
def forgotten(request: HttpRequest) -> HttpResponse:
    # Without MEMORYHUB_URL the link's host would come from the request, which anyone can write.
    if not (settings.EMAIL_HOST and settings.PUBLIC_URL):
        return render(request, "accounts/forgotten.html")
    form = ForgottenForm(posted(request))
    if not form.is_valid():
        return render(request, "accounts/forgotten.html", {"form": form}, status=status_of(form))
    email = form.cleaned_data["email"]
    if not ratelimit.consume(request, action="reset_password", key=email.casefold()):
        return too_many_requests(request)
    for user in User.objects.filter(email__iexact=email, is_active=True):
        # Without a password, the way in is the provider's to give, or the owner's: a restore may bring back a leaver.
        if user.has_usable_password():
            _outbox.submit(_send_link, user, user.language or translation.get_language())
    return render(request, "accounts/forgotten.html", {"sent_to": email})


@login_not_required
@page_with_form
@sensitive_post_parameters()
def reset_password(request: HttpRequest, key: str) -> HttpResponse:
    user = credentials.holder_of(key)
    form = NewPasswordForm(posted(request), user=user)
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"form": form, "holder": user}, status=status_of(form))
    credentials.reset_password(key, form.cleaned_data["password"])
    ratelimit.clear(request, action="login_failed", key=throttle_key(user.username))
    messages.success(request, _("Your new password is set. Sign in with it."))
    # The link signs nobody in, so a second factor is still asked for.
    return redirect(reverse("sign_in", query={"username": user.username}))


def _send_link(user: User, language: str) -> None:
    try:
        link = f"{settings.PUBLIC_URL}{reverse('reset_password', args=[credentials.reset_key_for(user)])}"
        with translation.override(language):
            body = render_to_string("accounts/reset_mail.txt", {"name": user.username, "link": link})
            EmailMessage(_("Choose a new memoryhub password"), body, to=[user.email]).send()
    except Exception as error:
        logger.error("The password reset mail for %s was not sent: %s", user.username, error)


urlpatterns = [
    path("sign-in/", SignIn.as_view(), name="sign_in"),
    path("sign-in/", SignIn.as_view(), name="account_login"),
    path("sign-in/code/", AuthenticateView.as_view(template_name="accounts/code.html"), name="mfa_authenticate"),
    path("sign-in/oidc/", oidc.sign_in, name="oidc_sign_in"),
    path("sign-in/oidc/callback/", oidc.callback, name="oidc_callback"),
    path("sign-in/forgotten/", forgotten, name="forgotten_password"),
    path("sign-in/reset/<str:key>/", reset_password, name="reset_password"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign_out"),
    path("language/", login_not_required(set_language), name="set_language"),
]
