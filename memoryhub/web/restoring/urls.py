from django.urls import path

from memoryhub.web.restoring import views

urlpatterns = [
    path("<uuid:backup_id>/restore/", views.restore_backup, name="restore_backup"),
    path("restore/", views.restore_file, name="restore_file"),
    path("restore/<uuid:restore_id>/", views.restore_run, name="restore_run"),
]
