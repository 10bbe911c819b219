from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from memoryhub.actions.locking import refuse_if_paused
from memoryhub.errors import Paused
from memoryhub.failures import known_refusal
from memoryhub.web.problems import refusal_page, wrong_method

# These take a token, and never a session.
NOT_PAGES = ("/api/v1/", "/compat/mem0/")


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


def _referring_path(request: HttpRequest) -> str:
    try:
        return urlsplit(request.headers.get("Referer", "")).path or "/"
    except ValueError:
        return "/"
