from django.urls import path

from memoryhub.web.map import views

urlpatterns = [
    path("", views.overview, name="map"),
    path("quadrant/", views.quadrant, name="map_quadrant"),
    path("cell/", views.cell, name="map_cell"),
]
