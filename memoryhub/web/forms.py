"""What the views of pages with a form share."""

from http import HTTPStatus

from django.forms import BaseForm
from django.http import HttpRequest, QueryDict
from django.views.decorators.http import require_http_methods

from memoryhub.errors import Refusal

page_with_form = require_http_methods(["GET", "HEAD", "POST"])


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to. A POST that has no fields still binds it."""
    return request.POST if request.method == "POST" else None


def status_of(form: BaseForm | None = None, *, refusal: Refusal | None = None) -> HTTPStatus:
    if refusal:
        return refusal.status
    return HTTPStatus.UNPROCESSABLE_ENTITY if form is not None and form.errors else HTTPStatus.OK
