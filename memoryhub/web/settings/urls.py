from django.urls import path

from memoryhub.web.settings import views

urlpatterns = [path("", views.settings, name="settings")]
