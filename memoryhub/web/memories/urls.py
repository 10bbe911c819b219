from django.urls import include, path

from memoryhub.web.memories import about, browsing, editing, first_steps, reporting, selection, views

memory_patterns = [
    path("", views.detail, name="memory"),
    path("correct/", editing.correct, name="correct_memory"),
    path("disable/", editing.disable, name="disable_memory"),
    path("activate/", editing.activate, name="activate_memory"),
    path("pin/", editing.pin, name="pin_memory"),
    path("unpin/", editing.unpin, name="unpin_memory"),
    path("propose/", reporting.propose_about, name="propose"),
    path("true/", editing.confirm, name="confirm_memory"),
    path("matters/", editing.protect, name="protect_memory"),
    path("release/", editing.release, name="release_memory"),
    path("expiry/", editing.set_expiry, name="set_expiry"),
    path("delete/", editing.delete, name="delete_memory"),
    path("roll-back/", editing.roll_back, name="roll_back_memory"),
]

urlpatterns = [
    path("", browsing.browse, name="memories"),
    path("add/", editing.add, name="add_memory"),
    path("first-steps/", first_steps.first_steps, name="first_steps"),
    path("about/", about.about, name="about"),
    path("merge/", selection.merge, name="merge_memories"),
    path("group/", selection.group, name="group_memories"),
    path("<uuid:memory_id>/", include(memory_patterns)),
]
