from django.urls import path

from memoryhub.web.notifications import views

urlpatterns = [
    path("", views.notifications, name="notifications"),
    path("webhooks/new/", views.add, name="add_webhook"),
    path("webhooks/<uuid:webhook_id>/", views.change, name="webhook"),
    path("webhooks/<uuid:webhook_id>/test/", views.test, name="test_webhook"),
    path("webhooks/<uuid:webhook_id>/rotate/", views.rotate, name="rotate_webhook_secret"),
    path("webhooks/<uuid:webhook_id>/remove/", views.remove, name="remove_webhook"),
]
