from allauth.account.decorators import reauthentication_required
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from memoryhub import access
from memoryhub.actions import credentials, profiles
from memoryhub.queries.team import ways_in
from memoryhub.web.entrance.forms import NewPasswordForm
from memoryhub.web.entrance.oidc import leave_for_provider
from memoryhub.web.entrance.views import reauthenticated
from memoryhub.web.forms import page_with_form, posted, status_of
from memoryhub.web.locales import browsers_zone
from memoryhub.web.profile.forms import EmailForm, PreferencesForm
from memoryhub.web.requests import Request


@page_with_form
def account(request: Request) -> HttpResponse:
    chosen = model_to_dict(request.user, list(PreferencesForm.base_fields))
    form = PreferencesForm(posted(request), initial=chosen, browsers_zone=browsers_zone(request))
    if form.is_valid():
        profiles.set_preferences(request.user, **form.cleaned_data)
        # What was picked on the sign-in page would otherwise stand in for the browser's language.
        request.COOKIES.pop(settings.LANGUAGE_COOKIE_NAME, None)
        translation.activate(request.user.language or translation.get_language_from_request(request))
        response = _done(request, _("Your preferences are saved."))
        response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
        return response
    context = {"form": form, "ways_in": ways_in(request.user), "provider": settings.OIDC and settings.OIDC.name}
    return render(request, "profile/page.html", context, status=status_of(form))


@page_with_form
@reauthenticated
def email(request: Request) -> HttpResponse:
    form = EmailForm(posted(request), initial={"email": request.user.email})
    if form.is_valid():
        profiles.set_email(request.user, form.cleaned_data["email"])
        return _done(request, _("Your email address is saved."))
    return render(request, "profile/email.html", {"form": form}, status=status_of(form))


@page_with_form
@sensitive_post_parameters()
@reauthenticated
def password(request: Request) -> HttpResponse:
    form = NewPasswordForm(posted(request), user=request.user)
    if form.is_valid():
        credentials.change_password(request.user, form.cleaned_data["password"])
        update_session_auth_hash(request, request.user)
        return _done(request, _("Your new password is set, and your other sessions have ended."))
    return render(request, "profile/password.html", {"form": form}, status=status_of(form))


@page_with_form
@reauthenticated
def turn_off_two_factor(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "profile/two_factor_off.html")
    credentials.remove_two_factor(request.user, author=access.author_of(request.user))
    return _done(request, _("Two-factor authentication is off."))


@require_POST
@reauthentication_required
def connect(request: Request) -> HttpResponse:
    return leave_for_provider(request, AuthProcess.CONNECT, then=reverse("account"))


@require_POST
@reauthentication_required
def disconnect(request: Request) -> HttpResponse:
    credentials.disconnect_provider(request.user)
    return _done(request, _("Single sign-on is disconnected."))


def _done(request: Request, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("account")
