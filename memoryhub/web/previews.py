"""Pages whose query holds a form's choices, and which confirm them by posting to that address.

The button that confirms belongs to the form, so the server sees what was on the screen.
"""

from collections.abc import Callable, Mapping

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode
from django.utils.translation import gettext as _


def another_preview(request: HttpRequest, form_for: Callable[[Mapping[str, str]], BaseForm]) -> HttpResponse | None:
    """Leads to the preview of what was posted, unless the post confirms the choices that were previewed."""
    if request.method != "POST":
        return None
    previewed = form_for(request.GET)
    choices = request.GET.dict() | {name: request.POST[name] for name in previewed.fields if name in request.POST}
    if "preview" not in request.POST:
        on_screen = form_for(choices)
        if on_screen.errors == previewed.errors and on_screen.cleaned_data == previewed.cleaned_data:
            return None
        messages.warning(request, _("Nothing was changed, because you edited the form. Here is the new preview."))
    return redirect(f"{request.path}?{urlencode(choices)}")
