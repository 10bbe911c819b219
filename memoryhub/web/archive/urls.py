from django.urls import include, path

from memoryhub.web.archive import editing, reading

conversation_patterns = [
    path("", reading.detail, name="conversation"),
    path("delete/", editing.delete, name="delete_conversation"),
    path("draft/", editing.draft, name="draft_memories"),
    path("turns/<int:position>/remember/", editing.remember_turn, name="remember_turn"),
]

urlpatterns = [
    path("", reading.browse, name="archive"),
    path("<uuid:conversation_id>/", include(conversation_patterns)),
]
