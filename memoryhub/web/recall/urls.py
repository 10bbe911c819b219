from django.urls import path

from memoryhub.web.recall import views

urlpatterns = [path("", views.recall, name="recall")]
