from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.actions.policy import update_policy
from memoryhub.web.addresses import address
from memoryhub.web.forms import page_with_form, status_of
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.web.rewind.forms import RewindForm
from memoryhub.web.settings.forms import SettingsForm


@page_with_form
@in_workspace
def settings(request: WorkspaceRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request, SettingsForm(initial=request.actor.workspace.policy.model_dump()))
    access.require_admin(request.actor)
    form = SettingsForm(request.POST)
    if not form.is_valid():
        return _page(request, form)
    update_policy(form.cleaned_data, actor=request.actor)
    messages.success(request, _("Settings saved."))
    return redirect(address("settings", request.actor))


def _page(request: WorkspaceRequest, form: SettingsForm) -> HttpResponse:
    return render(request, "settings/page.html", {"form": form, "rewind_form": RewindForm()}, status=status_of(form))
