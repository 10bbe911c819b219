from django.urls import include, path

from memoryhub.api.health import healthz, readyz
from memoryhub.api.metrics import metrics

urlpatterns = [
    path("healthz", healthz),
    path("readyz", readyz),
    path("metrics", metrics),
    path("api/v1/", include("memoryhub.api.urls")),
    path("compat/mem0/", include("memoryhub.mem0.urls")),
    path("", include("memoryhub.web.urls")),
]

handler400 = "memoryhub.web.problems.bad_request"
handler403 = "memoryhub.web.problems.forbidden"
handler404 = "memoryhub.web.problems.not_found"
handler429 = "memoryhub.web.problems.too_many_requests"  # allauth looks for it.
handler500 = "memoryhub.web.problems.server_error"
