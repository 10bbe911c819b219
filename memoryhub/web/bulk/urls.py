from django.urls import path

from memoryhub.web.bulk import views

urlpatterns = [
    path("", views.preview, name="bulk"),
    path("start/", views.start, name="start_batch"),
    path("<uuid:batch_id>/", views.batch, name="batch"),
    path("<uuid:batch_id>/undo/", views.undo, name="undo_batch"),
]
