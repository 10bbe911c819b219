"""Sign-in, refusals, the limit on a page's body, and the security headers."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from memoryhub import limits
from memoryhub.accounts.workspaces import check_setup_secret
from memoryhub.core import access
from memoryhub.core.failures import known_refusal
from memoryhub.core.locks import refuse_if_paused
from memoryhub.errors import Paused, Refusal, TooLarge
from memoryhub.web.importing import imports
from memoryhub.web.problems import refusal_page, wrong_method
from memoryhub.web.requests import Request, View
from memoryhub.web.restoring import first_restore_file, restore_file

# These take a token, and never a session.
NOT_PAGES = ("/api/v1/", "/compat/mem0/")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
API_DOCS = "/api/v1/docs"
# Swagger UI's stylesheet carries its icons in itself.
API_DOCS_POLICY = POLICY.replace("img-src 'self'", "img-src 'self' data:")


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def process_view(self, request: HttpRequest, view_func: Callable[..., Any], *arguments: Any) -> Any:
        if request.path_info.startswith(NOT_PAGES):
            return None
        return super().process_view(request, view_func, *arguments)

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        htmx = HtmxDetails(request)
        if htmx:
            # htmx would follow a plain redirect, and swap the sign-in page into a card.
            return HttpResponseClientRedirect(redirect_to_login(htmx.current_url_abs_path or "/").url)
        if request.method == "POST":
            # Signing in ends with a GET, which the form's own address may not take.
            return redirect_to_login(_referring_path(request))
        return super().handle_no_permission(request, view_func)


class RefusalMiddleware(MiddlewareMixin):
    """A view catches a refusal only when it has a draft to give back. The others end here."""

    def process_view(self, request: HttpRequest, *_view: Any) -> HttpResponse | None:
        """Some forms, such as signing in, write without a workspace's lock, and would wait for the restore's."""
        if request.method == "POST" and not request.path_info.startswith(NOT_PAGES):
            try:
                refuse_if_paused()
            except Paused as refusal:
                return refusal_page(request, refusal)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = known_refusal(error)
        return refusal_page(request, refusal) if refusal else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if isinstance(response, HttpResponseNotAllowed) and not request.path_info.startswith(NOT_PAGES):
            return wrong_method(request, response["Allow"])
        return response


class BodyLimitMiddleware(MiddlewareMixin):
    """It must be listed before the CSRF check, which reads the whole form to find its token.

    An upload may be far larger than a form, so it is read only once its sender is known to be allowed.
    """

    def process_view(self, request: Request, view: View, _args: Any, kwargs: dict[str, Any]) -> HttpResponse | None:
        if request.method != "POST" or request.path_info.startswith(NOT_PAGES):
            return None
        try:
            if view is first_restore_file:
                check_setup_secret(kwargs["secret"])
            elif view not in (imports, restore_file):
                _refuse_if_too_long(request)
                return None
            elif not request.user.is_authenticated:
                return redirect_to_login(request.path)
            elif view is imports:
                access.require_reviewer(access.actor_for_user(request.user, kwargs["slug"]))
            else:
                access.owner_as_author(request.user)
            _receive_upload(request)
        except Refusal as refusal:
            return refusal_page(request, refusal)
        return None


def _referring_path(request: HttpRequest) -> str:
    try:
        return urlsplit(request.headers.get("Referer", "")).path or "/"
    except ValueError:
        return "/"


def https_middleware(get_response: View) -> View:
    """With an https address, a proxy ends TLS. Only its word makes a request plain, so a silent one causes no loop."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.SECURE_SSL_REDIRECT:
            outermost = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip().lower()
            request.META["wsgi.url_scheme"] = "http" if outermost == "http" else "https"
        return get_response(request)

    return middleware


def strict_headers_middleware(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = API_DOCS_POLICY if request.path_info == API_DOCS else POLICY
        # Static files bring their own. All else may hold memories, which must not outlast a sign-out in a cache.
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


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
