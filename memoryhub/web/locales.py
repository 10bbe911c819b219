"""The language and the time zone in which a request is answered."""

from datetime import date, datetime, time
from functools import cache
from zoneinfo import available_timezones

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation

from memoryhub.web.middleware import NOT_PAGES
from memoryhub.web.requests import View

# Set by static/memoryhub/zone.js.
ZONE_COOKIE = "memoryhub_zone"


@cache
def zone_names() -> frozenset[str]:
    """Without the two names that some systems add, which are no place."""
    return frozenset(available_timezones() - {"localtime", "Factory"})


def browsers_zone(request: HttpRequest) -> str:
    name = request.COOKIES.get(ZONE_COOKIE, "")
    return name if name in zone_names() else "UTC"


def start_of(day: date) -> datetime:
    """In the viewer's time zone."""
    return datetime.combine(day, time.min, timezone.get_current_timezone())


def own_locale_middleware(get_response: View) -> View:
    """What a person chose beats what their browser says. The API knows only UTC and Accept-Language."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith(NOT_PAGES):
            if request.COOKIES.pop(settings.LANGUAGE_COOKIE_NAME, None):
                translation.activate(translation.get_language_from_request(request))
            return get_response(request)
        language, zone = getattr(request.user, "language", ""), getattr(request.user, "time_zone", "")
        if language in dict(settings.LANGUAGES):
            translation.activate(language)
        with timezone.override(zone if zone in zone_names() else browsers_zone(request)):
            return get_response(request)

    return middleware
