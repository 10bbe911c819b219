from django.urls import path

from memoryhub.web.inbox import together, views

urlpatterns = [
    path("", views.inbox, name="inbox"),
    path("<uuid:proposal_id>/", views.card, name="card"),
    path("<uuid:proposal_id>/assign/", together.assign, name="assign"),
    path("<uuid:proposal_id>/snooze/", together.snooze, name="snooze"),
    path("<uuid:proposal_id>/wake/", together.wake, name="wake"),
    path("<uuid:proposal_id>/comment/", together.comment, name="comment"),
    path("<uuid:proposal_id>/presence/", together.presence, name="presence"),
    path("decided/", views.decided, name="decided"),
    path("queue/", views.queue, name="queue"),
    path("pulse/", views.pulse, name="pulse"),
    path("shortcuts/", views.shortcuts, name="shortcuts"),
]
