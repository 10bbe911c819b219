from django.urls import include, path

from memoryhub.api.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("api/v1/", include("memoryhub.api.urls")),
]
