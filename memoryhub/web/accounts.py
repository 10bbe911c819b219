"""First run, signing in, and choosing a workspace."""

from http import HTTPStatus
from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from memoryhub import access
from memoryhub.actions import accounts
from memoryhub.errors import Invalid
from memoryhub.models import User
from memoryhub.web.forms import OwnerForm, WorkspaceForm
from memoryhub.web.requests import Request, WorkspaceRequest, in_workspace, usual_workspace


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    redirect_authenticated_user = True

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_owner=User.objects.filter(is_superuser=True).exists(), **context)


@login_not_required
@never_cache
@sensitive_post_parameters()
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    accounts.check_setup_secret(secret)
    form = OwnerForm(request.POST or None)
    if form.is_valid():
        try:
            owner = accounts.create_owner(
                secret, name=form.cleaned_data["username"], password=form.cleaned_data["password"]
            )
        except Invalid as refusal:
            form.add_error("username", str(refusal))
        else:
            login(request, owner)
            return redirect("home")
    return render(request, "accounts/setup.html", {"form": form}, status=_status_of(form))


def home(request: Request) -> HttpResponse:
    if workspace := usual_workspace(request):
        return redirect("inbox", workspace.slug)
    if request.user.is_superuser:
        return redirect("new_workspace")
    return render(request, "accounts/no_workspace.html")


@in_workspace
def workspace_home(request: WorkspaceRequest) -> HttpResponse:
    return redirect("inbox", request.actor.workspace.slug)


def new_workspace(request: Request) -> HttpResponse:
    author = access.owner_as_author(request.user)
    form = WorkspaceForm(request.POST or None)
    if form.is_valid():
        try:
            return redirect("inbox", accounts.ensure_workspace(form.cleaned_data["name"], author=author).slug)
        except Invalid as refusal:
            form.add_error("name", str(refusal))
    return render(request, "accounts/new_workspace.html", {"form": form}, status=_status_of(form))


def _status_of(form: OwnerForm | WorkspaceForm) -> HTTPStatus:
    return HTTPStatus.UNPROCESSABLE_ENTITY if form.errors else HTTPStatus.OK
