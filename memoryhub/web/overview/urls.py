from django.urls import path

from memoryhub.web.overview import views

urlpatterns = [
    path("", views.overview, name="overview"),
    path("models/", views.models, name="models"),
    path("models/note/", views.models_note, name="models_note"),
]
