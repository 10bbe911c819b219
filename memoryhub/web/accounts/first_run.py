"""First run, and choosing a workspace."""

from allauth.account.adapter import get_adapter
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe

from memoryhub.accounts.workspaces import check_setup_secret, create_owner, create_workspace
from memoryhub.core import access
from memoryhub.errors import Invalid
from memoryhub.web.accounts.forms import NewAccountForm, WorkspaceForm
from memoryhub.web.forms import page_with_form, posted, status_of
from memoryhub.web.requests import Request, WorkspaceRequest, in_workspace, usual_workspace


@login_not_required
@page_with_form
@sensitive_post_parameters()
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    check_setup_secret(secret)
    form = NewAccountForm(posted(request))
    if form.is_valid():
        try:
            owner = create_owner(secret, name=form.cleaned_data["username"], password=form.cleaned_data["password"])
        except Invalid as refusal:
            form.add_error("username", str(refusal))
        else:
            get_adapter().login(request, owner)
            return redirect("home")
    return render(request, "accounts/setup.html", {"form": form, "secret": secret}, status=status_of(form))


@require_safe
def home(request: Request) -> HttpResponse:
    if workspace := usual_workspace(request):
        return redirect("inbox", workspace.slug)
    if request.user.is_superuser:
        return redirect("new_workspace")
    return render(request, "accounts/no_workspace.html")


@require_safe
@in_workspace
def workspace_home(request: WorkspaceRequest) -> HttpResponse:
    return redirect("inbox", request.actor.workspace.slug)


@page_with_form
def new_workspace(request: Request) -> HttpResponse:
    access.owner_as_author(request.user)
    form = WorkspaceForm(posted(request))
    if form.is_valid():
        try:
            return redirect("inbox", create_workspace(form.cleaned_data["name"], user=request.user).slug)
        except Invalid as refusal:
            form.add_error("name", str(refusal))
    return render(request, "accounts/new_workspace.html", {"form": form}, status=status_of(form))
