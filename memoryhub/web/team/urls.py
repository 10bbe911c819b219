from django.urls import path

from memoryhub.web.team import views

urlpatterns = [
    path("", views.members, name="members"),
    path("rename/", views.rename, name="rename_workspace"),
    path("invitations/", views.invite, name="invite"),
    path("invitations/<uuid:invitation_id>/revoke/", views.revoke, name="revoke_invitation"),
    path("<uuid:membership_id>/role/", views.set_role, name="set_role"),
    path("<uuid:membership_id>/remove/", views.remove, name="remove_member"),
    path("<uuid:membership_id>/password/", views.reset_password, name="reset_member_password"),
]
