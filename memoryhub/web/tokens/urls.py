from django.urls import path

from memoryhub.web.tokens import views

urlpatterns = [
    path("", views.tokens, name="tokens"),
    path("<uuid:token_id>/", views.token, name="token"),
    path("<uuid:token_id>/rotate/", views.rotate, name="rotate_token"),
    path("<uuid:token_id>/revoke/", views.revoke, name="revoke_token"),
]
