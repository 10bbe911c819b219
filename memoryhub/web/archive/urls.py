from django.urls import path

from memoryhub.web.archive import reading

urlpatterns = [
    path("", reading.browse, name="archive"),
]
