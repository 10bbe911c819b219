"""Error pages. They are drawn without the database, which may be what failed."""

import re
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django_htmx.http import push_url, reswap
from django_htmx.middleware import HtmxDetails

from memoryhub.errors import Refusal

_FIELD_NAME = re.compile(r"(?:^|(?<=; ))[a-z_]+(?:\.\S+)?: ")


def sentence_of(refusal: Refusal) -> str:
    """Without the field names that lead an API caller to the fault, and mean nothing on a page."""
    return _FIELD_NAME.sub("", str(refusal))


def problem_page(request: HttpRequest, status: HTTPStatus, message: str) -> HttpResponse:
    context = {"status": status.value, "title": _title(status), "message": message}
    if HtmxDetails(request):
        # A toast leaves the page, and whatever was typed into it, in place.
        response = HttpResponse(render_to_string("problems/toast.html", context), status=status)
        return push_url(reswap(response, "none"), False)
    return HttpResponse(render_to_string("problems/page.html", context), status=status)


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    response = problem_page(request, refusal.status, str(refusal))
    for name, value in refusal.headers.items():
        response[name] = value
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = _(
        "The request is malformed or too large, or names a host that this server does not answer to. "
        "To serve under another address, set MEMORYHUB_URL."
    )
    return problem_page(request, HTTPStatus.BAD_REQUEST, message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem_page(request, HTTPStatus.FORBIDDEN, _("Your role does not allow this. An admin can change it."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem_page(request, HTTPStatus.NOT_FOUND, _("There is no page at this address. Check it for a typo."))


def wrong_method(request: HttpRequest, allowed: str) -> HttpResponse:
    if allowed.startswith("POST"):
        message = _("This address only receives a form. Nothing was changed. Go back, and use the form's button.")
    else:
        message = _("This page does not take that kind of request. Nothing was changed.")
    response = problem_page(request, HTTPStatus.METHOD_NOT_ALLOWED, message)
    response["Allow"] = allowed
    return response


def too_many_requests(request: HttpRequest) -> HttpResponse:
    return problem_page(request, HTTPStatus.TOO_MANY_REQUESTS, _("That was tried too often. Try again later."))


def server_error(request: HttpRequest) -> HttpResponse:
    message = _("The fault is ours, and the server's log has the details. Try again in a moment.")
    return problem_page(request, HTTPStatus.INTERNAL_SERVER_ERROR, message)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = _("The form has expired, or cookies are blocked. Nothing was changed. Reload its page and try again.")
    return problem_page(request, HTTPStatus.FORBIDDEN, message)


def _title(status: HTTPStatus) -> str:
    titles = {
        HTTPStatus.FORBIDDEN: _("Not allowed"),
        HTTPStatus.NOT_FOUND: _("Not found"),
        HTTPStatus.CONFLICT: _("Something changed in the meantime"),
        HTTPStatus.INTERNAL_SERVER_ERROR: _("Something went wrong"),
        HTTPStatus.SERVICE_UNAVAILABLE: _("Not available just now"),
    }
    return titles.get(status, _("That could not be done"))
