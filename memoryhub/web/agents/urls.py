from django.urls import path

from memoryhub.web.agents import views

urlpatterns = [
    path("", views.agents, name="agents"),
    path("identity/", views.identity, name="agent"),
    path("identity/move/", views.move_line, name="move_identity_line"),
    path("SOUL.md", views.download_soul, name="download_soul"),
    path("drift/", views.drift, name="agent_drift"),
]
