from django.urls import path

from memoryhub.web.backups import views

urlpatterns = [
    path("", views.backups, name="backups"),
    path("plan/", views.plan, name="backup_plan"),
    path("accept-fall/", views.accept, name="accept_fall"),
    path("rewrite/", views.rewrite, name="rewrite_backups"),
    path("<uuid:backup_id>/verify/", views.verify_again, name="verify_backup"),
    path("<uuid:backup_id>/dismiss/", views.dismiss, name="dismiss_failed_drill"),
    path("<uuid:backup_id>/download/", views.download, name="download_backup"),
]
