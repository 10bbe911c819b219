"""Decides whether a page's request may have its body read. Django writes any file in one to disk, however large."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from memoryhub import access, limits
from memoryhub.errors import Refusal, TooLarge
from memoryhub.web.importing.views import imports
from memoryhub.web.middleware import NOT_PAGES
from memoryhub.web.problems import refusal_page
from memoryhub.web.requests import Request, View


class BodyLimitMiddleware(MiddlewareMixin):
    """It must be listed before the CSRF check, which reads the whole form to find its token."""

    def process_view(self, request: Request, view: View, _args: Any, kwargs: dict[str, Any]) -> HttpResponse | None:
        if request.method != "POST" or request.path_info.startswith(NOT_PAGES):
            return None
        try:
            if view is not imports:
                _refuse_if_too_long(request)
            elif request.user.is_authenticated:
                access.require_reviewer(access.actor_for_user(request.user, kwargs["slug"]))
                _receive_upload(request)
            else:
                return redirect_to_login(request.path)
        except Refusal as refusal:
            return refusal_page(request, refusal)
        return None


def _refuse_if_too_long(request: Request) -> None:
    if int(request.META.get("CONTENT_LENGTH") or 0) > limits.BODY_BYTES:
        message = _("The form is larger than %(most)d MB. Nothing was changed.")
        raise TooLarge(message % {"most": limits.BODY_BYTES // 2**20})


def _receive_upload(request: Request) -> None:
    try:
        request.FILES  # noqa: B018 (Reading it parses the form.)
    except (RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent):
        message = _("An upload takes at most %(most)d files. Zip a folder that has more.")
        raise TooLarge(message % {"most": limits.UPLOAD_FILES}) from None
