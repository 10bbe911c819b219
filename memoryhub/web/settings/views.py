from http import HTTPStatus

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from memoryhub import access
from memoryhub.actions.policy import set_policy
from memoryhub.web.addresses import address
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.web.rewind.forms import RewindForm
from memoryhub.web.settings.forms import SettingsForm


@require_http_methods(["GET", "HEAD", "POST"])
@in_workspace
def settings(request: WorkspaceRequest) -> HttpResponse:
    policy = request.actor.workspace.policy
    if request.method != "POST":
        return _page(request, SettingsForm(initial=policy.model_dump()), HTTPStatus.OK)
    access.require_admin(request.actor)
    form = SettingsForm(request.POST)
    if not form.is_valid():
        return _page(request, form, HTTPStatus.UNPROCESSABLE_ENTITY)
    set_policy(form.applied_to(policy), actor=request.actor)
    messages.success(request, _("Settings saved."))
    return redirect(address("settings", request.actor))


def _page(request: WorkspaceRequest, form: SettingsForm, status: HTTPStatus) -> HttpResponse:
    return render(request, "settings/page.html", {"form": form, "rewind_form": RewindForm()}, status=status)
