from django.urls import include, path

from memoryhub.web.memories import editing, grouping, merging, reading, signalling

memory_patterns = [
    path("", reading.detail, name="memory"),
    path("correct/", editing.correct, name="correct_memory"),
    path("disable/", editing.disable, name="disable_memory"),
    path("activate/", editing.activate, name="activate_memory"),
    path("true/", signalling.confirm, name="confirm_memory"),
    path("matters/", signalling.protect, name="protect_memory"),
    path("release/", signalling.release, name="release_memory"),
    path("expiry/", editing.set_expiry, name="set_expiry"),
    path("delete/", editing.delete, name="delete_memory"),
    path("roll-back/", editing.roll_back, name="roll_back_memory"),
]

urlpatterns = [
    path("", reading.browse, name="memories"),
    path("add/", editing.add, name="add_memory"),
    path("merge/", merging.merge, name="merge_memories"),
    path("group/", grouping.group, name="group_memories"),
    path("<uuid:memory_id>/", include(memory_patterns)),
]
