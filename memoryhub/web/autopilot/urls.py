from django.urls import path

from memoryhub.web.autopilot import views

urlpatterns = [path("", views.autopilot, name="autopilot")]
