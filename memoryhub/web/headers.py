"""What every response forbids the browser to do."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from memoryhub.web.requests import View

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
API_DOCS = "/api/v1/docs"
# Swagger UI's stylesheet carries its icons in itself.
API_DOCS_POLICY = POLICY.replace("img-src 'self'", "img-src 'self' data:")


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
