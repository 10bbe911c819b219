from django.urls import URLPattern, URLResolver, include, path, register_converter

from memoryhub.web import undo
from memoryhub.web.accounts import first_run, joining
from memoryhub.web.addresses import UnicodeSlugConverter

register_converter(UnicodeSlugConverter, "unicode_slug")

workspace_patterns: list[URLPattern | URLResolver] = [
    path("", first_run.workspace_home, name="workspace"),
    path("inbox/bulk/", include("memoryhub.web.bulk")),
    path("inbox/", include("memoryhub.web.inbox.urls")),
    path("overview/", include("memoryhub.web.overview.views")),
    path("recall/", include("memoryhub.web.recall")),
    path("memories/", include("memoryhub.web.memories.urls")),
    path("map/", include("memoryhub.web.map")),
    path("agents/", include("memoryhub.web.agents")),
    path("agents/tokens/", include("memoryhub.web.tokens")),
    path("agents/withdraw/", include("memoryhub.web.withdrawals")),
    path("audit/", include("memoryhub.web.audit")),
    path("archive/", include("memoryhub.web.archive")),
    path("import/", include("memoryhub.web.importing")),
    path("export/", include("memoryhub.web.exporting")),
    path("settings/", include("memoryhub.web.settings")),
    path("settings/autopilot/", include("memoryhub.web.autopilot")),
    path("settings/members/", include("memoryhub.web.accounts.members")),
    path("settings/notifications/", include("memoryhub.web.notifications")),
    path("", include("memoryhub.web.rewind")),
    path("", include("memoryhub.web.erasure")),
    path("notices/", include("memoryhub.web.navigation")),
    path("undo/<uuid:changeset_id>/", undo.undo, name="undo"),
]

urlpatterns = [
    path("", first_run.home, name="home"),
    path("setup/<str:secret>/", first_run.setup, name="setup"),
    path("", include("memoryhub.web.accounts.sign_in")),
    path("account/", include("memoryhub.web.accounts.profile")),
    path("join/<str:secret>/", joining.invitation, name="invitation"),
    path("join/<str:secret>/oidc/", joining.through_provider, name="oidc_invitation"),
    path("workspaces/new/", first_run.new_workspace, name="new_workspace"),
    path("backups/", include("memoryhub.web.backups")),
    path("", include("memoryhub.web.restoring")),
    path("w/<unicode_slug:slug>/", include(workspace_patterns)),
]
