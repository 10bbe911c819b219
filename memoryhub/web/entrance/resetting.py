"""A forgotten password."""

import logging
from concurrent.futures import ThreadPoolExecutor

from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.mail import EmailMessage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from memoryhub.actions import credentials
from memoryhub.models import User
from memoryhub.web.entrance.adapters import throttle_key
from memoryhub.web.entrance.forms import ForgottenForm, NewPasswordForm
from memoryhub.web.forms import page_with_form, posted, status_of
from memoryhub.web.problems import too_many_requests

logger = logging.getLogger(__name__)

# Sent beside the request, whose duration or failure would otherwise tell that the address is known.
_outbox = ThreadPoolExecutor(max_workers=1, thread_name_prefix="reset-mail")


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
        # Someone who signs in only through the provider must not outlast their account there.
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
    return redirect("sign_in")


def _send_link(user: User, language: str) -> None:
    try:
        link = f"{settings.PUBLIC_URL}{reverse('reset_password', args=[credentials.reset_key_for(user)])}"
        with translation.override(language):
            body = render_to_string("accounts/reset_mail.txt", {"name": user.username, "link": link})
            EmailMessage(_("Choose a new memoryhub password"), body, to=[user.email]).send()
    except Exception as error:
        logger.error("The password reset mail for %s was not sent: %s", user.username, error)
