from django.urls import path

from memoryhub.web.notices import views

urlpatterns = [path("<uuid:notice_id>/dismiss/", views.dismiss, name="dismiss_notice")]
