from django.urls import path

from memoryhub.web.exporting import views

urlpatterns = [path("", views.export, name="export")]
