from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import URLPattern, URLResolver, include, path, register_converter

from memoryhub.web import accounts, backups, editing, inbox, memories, merging, undo
from memoryhub.web.addresses import UnicodeSlugConverter

register_converter(UnicodeSlugConverter, "unicode_slug")

memory_patterns = [
    path("", memories.detail, name="memory"),
    path("correct/", editing.correct, name="correct_memory"),
    path("disable/", editing.disable, name="disable_memory"),
    path("activate/", editing.activate, name="activate_memory"),
    path("expiry/", editing.set_expiry, name="set_expiry"),
    path("delete/", editing.delete, name="delete_memory"),
    path("roll-back/", editing.roll_back, name="roll_back_memory"),
    path("erase/", editing.erase, name="erase_memory"),
]

workspace_patterns: list[URLPattern | URLResolver] = [
    path("", accounts.workspace_home, name="workspace"),
    path("inbox/", inbox.inbox, name="inbox"),
    path("inbox/<uuid:proposal_id>/", inbox.card, name="card"),
    path("inbox/decided/", inbox.decided, name="decided"),
    path("inbox/queue/", inbox.queue, name="queue"),
    path("inbox/pulse/", inbox.pulse, name="pulse"),
    path("memories/", memories.browse, name="memories"),
    path("memories/add/", editing.add, name="add_memory"),
    path("memories/merge/", merging.merge, name="merge_memories"),
    path("memories/<uuid:memory_id>/", include(memory_patterns)),
    path("undo/<uuid:changeset_id>/", undo.undo, name="undo"),
]

urlpatterns = [
    path("", accounts.home, name="home"),
    path("setup/<str:secret>/", accounts.setup, name="setup"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign_in"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign_out"),
    path("workspaces/new/", accounts.new_workspace, name="new_workspace"),
    path("backups/", backups.backups, name="backups"),
    path("w/<unicode_slug:slug>/", include(workspace_patterns)),
]
