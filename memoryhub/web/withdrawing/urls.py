from django.urls import path

from memoryhub.web.withdrawing import views

urlpatterns = [
    path("", views.withdraw_source, name="withdraw"),
    path("revoke/", views.revoke, name="revoke_source"),
    path("<uuid:withdrawal_id>/", views.withdrawal, name="withdrawal"),
    path("<uuid:withdrawal_id>/undo/", views.undo, name="undo_withdrawal"),
]
