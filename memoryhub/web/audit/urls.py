from django.urls import path

from memoryhub.web.audit import views

urlpatterns = [
    path("", views.audit, name="audit"),
    path("export/", views.export, name="export_audit"),
]
