from django.urls import path

from memoryhub.web.backups import views

urlpatterns = [path("", views.backups, name="backups")]
