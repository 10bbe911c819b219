from django.urls import URLPattern, URLResolver, include, path, register_converter

from memoryhub.web import accounts, undo
from memoryhub.web.addresses import UnicodeSlugConverter
from memoryhub.web.team import joining

register_converter(UnicodeSlugConverter, "unicode_slug")

workspace_patterns: list[URLPattern | URLResolver] = [
    path("", accounts.workspace_home, name="workspace"),
    path("inbox/bulk/", include("memoryhub.web.bulk.urls")),
    path("inbox/", include("memoryhub.web.inbox.urls")),
    path("overview/", include("memoryhub.web.overview.urls")),
    path("recall/", include("memoryhub.web.recall.urls")),
    path("memories/", include("memoryhub.web.memories.urls")),
    path("map/", include("memoryhub.web.map.urls")),
    path("agents/", include("memoryhub.web.agents.urls")),
    path("agents/tokens/", include("memoryhub.web.tokens.urls")),
    path("agents/withdraw/", include("memoryhub.web.withdrawing.urls")),
    path("audit/", include("memoryhub.web.audit.urls")),
    path("archive/", include("memoryhub.web.archive.urls")),
    path("import/", include("memoryhub.web.importing.urls")),
    path("export/", include("memoryhub.web.exporting.urls")),
    path("settings/", include("memoryhub.web.settings.urls")),
    path("settings/autopilot/", include("memoryhub.web.autopilot.urls")),
    path("settings/members/", include("memoryhub.web.team.urls")),
    path("settings/notifications/", include("memoryhub.web.notifications.urls")),
    path("", include("memoryhub.web.rewind.urls")),
    path("", include("memoryhub.web.forgetting.urls")),
    path("notices/", include("memoryhub.web.notices.urls")),
    path("undo/<uuid:changeset_id>/", undo.undo, name="undo"),
]

urlpatterns = [
    path("", accounts.home, name="home"),
    path("setup/<str:secret>/", accounts.setup, name="setup"),
    path("", include("memoryhub.web.entrance.urls")),
    path("account/", include("memoryhub.web.profile.urls")),
    path("join/<str:secret>/", joining.invitation, name="invitation"),
    path("join/<str:secret>/oidc/", joining.through_provider, name="oidc_invitation"),
    path("workspaces/new/", accounts.new_workspace, name="new_workspace"),
    path("backups/", include("memoryhub.web.backups.urls")),
    path("backups/", include("memoryhub.web.restoring.urls")),
    path("w/<unicode_slug:slug>/", include(workspace_patterns)),
]
