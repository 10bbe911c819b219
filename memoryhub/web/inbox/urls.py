from django.urls import path

from memoryhub.web.inbox import views

urlpatterns = [
    path("", views.inbox, name="inbox"),
    path("<uuid:proposal_id>/", views.card, name="card"),
    path("decided/", views.decided, name="decided"),
    path("queue/", views.queue, name="queue"),
    path("pulse/", views.pulse, name="pulse"),
]
