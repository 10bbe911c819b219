from django.urls import path

from memoryhub.web.rewind import views

# Each lies under the area that it is reached from, so that the sidebar keeps its place.
urlpatterns = [
    path("agents/rewind/", views.rewind_agent, name="rewind_agent"),
    path("settings/rewind/", views.rewind_workspace, name="rewind_workspace"),
]
