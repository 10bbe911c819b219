"""Names that begin with `account_` or `mfa_` are those that allauth looks up."""

from allauth.account.views import ReauthenticateView as ConfirmPassword
from allauth.mfa.base.views import ReauthenticateView as ConfirmCode
from allauth.mfa.recovery_codes.views import ViewRecoveryCodesView
from django.urls import path

from memoryhub.web.profile import two_factor, views

urlpatterns = [
    path("", views.account, name="account"),
    path("", views.account, name="mfa_index"),
    path("email/", views.email, name="change_email"),
    path("password/", views.password, name="change_password"),
    path("confirm/", ConfirmPassword.as_view(template_name="profile/confirm.html"), name="account_reauthenticate"),
    path("confirm/code/", ConfirmCode.as_view(template_name="profile/confirm.html"), name="mfa_reauthenticate"),
    path("two-factor/", two_factor.TurnOn.as_view(), name="mfa_activate_totp"),
    path("two-factor/off/", views.turn_off_two_factor, name="mfa_deactivate_totp"),
    path("codes/", ViewRecoveryCodesView.as_view(template_name="profile/codes.html"), name="mfa_view_recovery_codes"),
    path("codes/new/", two_factor.ReplaceCodes.as_view(), name="mfa_generate_recovery_codes"),
    path("oidc/connect/", views.connect, name="oidc_connect"),
    path("oidc/disconnect/", views.disconnect, name="oidc_disconnect"),
]
