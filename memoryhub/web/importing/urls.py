from django.urls import path

from memoryhub.web.importing import views

urlpatterns = [
    path("", views.imports, name="imports"),
    path("<uuid:import_id>/", views.run, name="import"),
    path("<uuid:import_id>/omissions/", views.omissions, name="import_omissions"),
    path("<uuid:import_id>/confirm/", views.confirm, name="confirm_import"),
    path("<uuid:import_id>/discard/", views.discard, name="discard_import"),
    path("<uuid:import_id>/undo/", views.undo, name="undo_import"),
]
