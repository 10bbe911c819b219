"""The Members page."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel

from memoryhub.accounts import credentials, invitations
from memoryhub.accounts.members import (
    change_role,
    invitations_of,
    members_of,
    open_invitations,
    remove_member,
    tokens_made_by,
)
from memoryhub.accounts.workspaces import rename_workspace
from memoryhub.core import access
from memoryhub.core.access import Author
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import User, labels
from memoryhub.schemas import parse
from memoryhub.vocabulary import Role
from memoryhub.web.accounts.forms import InvitationForm, WorkspaceForm
from memoryhub.web.accounts.sign_in import reauthenticated
from memoryhub.web.addresses import address
from memoryhub.web.forms import page_with_form, parse_filled, status_of
from memoryhub.web.requests import WorkspaceRequest, in_workspace, public_address


class NewRole(BaseModel):
    role: Role


class KeptTokens(BaseModel):
    keep: list[UUID]


@require_safe
@in_workspace
def members(request: WorkspaceRequest) -> HttpResponse:
    return _page(request)


@require_POST
@in_workspace
def invite(request: WorkspaceRequest) -> HttpResponse:
    access.require_admin(request.actor)
    form = InvitationForm(request.POST)
    if form.is_valid():
        try:
            secret = invitations.invite(**form.cleaned_data, actor=request.actor)
        except Invalid as refusal:
            form.add_error("username", str(refusal))
        except Outdated as refusal:
            return _page(request, refusal=refusal, status=refusal.status)
        else:
            # No redirect: the link would have to wait somewhere.
            return _page(request, invitation_link=public_address(request, reverse("invitation", args=[secret])))
    return _page(request, invitation_form=form, status=status_of(form))


@require_POST
@in_workspace
def revoke(request: WorkspaceRequest, invitation_id: UUID) -> HttpResponse:
    invitations.revoke_invitation(invitation_id, actor=request.actor)
    return _done(request, _("The invitation is revoked."))


@require_POST
@in_workspace
def set_role(request: WorkspaceRequest, membership_id: UUID) -> HttpResponse:
    role = parse_filled(NewRole, request.POST).role
    try:
        membership = change_role(membership_id, role, actor=request.actor)
    except Invalid as refusal:
        return _page(request, refusal=refusal, status=refusal.status)
    message = _("%(name)s now has the role %(role)s.")
    return _done(request, message % {"name": membership.user.username, "role": labels.roles()[role]})


@page_with_form
@in_workspace
def remove(request: WorkspaceRequest, membership_id: UUID) -> HttpResponse:
    """Asks first, since the person's tokens cannot be brought back."""
    membership = access.get_membership(request.actor, membership_id)
    is_leaving = membership.user == request.user
    if request.method != "POST":
        if not is_leaving:
            access.require_admin(request.actor)
        context = {
            "member": membership.user,
            "is_leaving": is_leaving,
            "tokens": tokens_made_by(membership),
            "invitations": invitations_of(membership).usable(),
            "now": timezone.now(),
        }
        return render(request, "team/remove.html", context)
    try:
        kept = parse(KeptTokens, {"keep": request.POST.getlist("keep")}).keep
        remove_member(membership_id, actor=request.actor, keep_tokens=kept)
    except Invalid as refusal:
        return _page(request, refusal=refusal, status=refusal.status)
    if is_leaving:
        messages.success(request, _("You have left %(workspace)s.") % {"workspace": request.actor.workspace.name})
        return redirect("home")
    return _done(request, _("%(name)s is no longer a member.") % {"name": membership.user.username})


@page_with_form
@in_workspace
def reset_password(request: WorkspaceRequest, membership_id: UUID) -> HttpResponse:
    author = access.owner_as_author(request.user)
    member = access.get_membership(request.actor, membership_id).user
    if member == request.user:
        return redirect("change_password")
    return _reset_password(request, member, author)


@reauthenticated
def _reset_password(request: WorkspaceRequest, member: User, author: Author) -> HttpResponse:
    link = None
    if request.method == "POST":
        key = credentials.withdraw_password(member, author=author, seen=request.POST.get("seen"))
        link = public_address(request, reverse("reset_password", args=[key]))
    context = {"member": member, "link": link, "seen": credentials.password_mark(member)}
    return render(request, "team/reset.html", context)


@require_POST
@in_workspace
def rename(request: WorkspaceRequest) -> HttpResponse:
    access.require_admin(request.actor)
    form = WorkspaceForm(request.POST)
    if form.is_valid():
        try:
            rename_workspace(form.cleaned_data["name"], actor=request.actor)
        except Invalid as refusal:
            form.add_error("name", str(refusal))
        else:
            return _done(request, _("The workspace is renamed."))
    return _page(request, name_form=form, status=status_of(form))


def _page(request: WorkspaceRequest, *, status: int = 200, **shown: Any) -> HttpResponse:
    actor = request.actor
    context = {
        "members": members_of(actor),
        "roles": labels.roles(),
        "invitations": open_invitations(actor) if actor.is_admin else [],
        "invitation_form": InvitationForm(),
        "name_form": WorkspaceForm(initial={"name": actor.workspace.name}),
    }
    return render(request, "team/members.html", context | shown, status=status)


def _done(request: WorkspaceRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(address("members", request.actor))


urlpatterns = [
    path("", members, name="members"),
    path("rename/", rename, name="rename_workspace"),
    path("invitations/", invite, name="invite"),
    path("invitations/<uuid:invitation_id>/revoke/", revoke, name="revoke_invitation"),
    path("<uuid:membership_id>/role/", set_role, name="set_role"),
    path("<uuid:membership_id>/remove/", remove, name="remove_member"),
    path("<uuid:membership_id>/password/", reset_password, name="reset_member_password"),
]
