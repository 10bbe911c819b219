"""Only these of allauth's views are mounted. Names that begin with `account_` or `mfa_` are those that it looks up."""

from allauth.mfa.base.views import AuthenticateView
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.i18n import set_language

from memoryhub.web.entrance import oidc, resetting, views

urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign_in"),
    path("sign-in/", views.SignIn.as_view(), name="account_login"),
    path("sign-in/code/", AuthenticateView.as_view(template_name="accounts/code.html"), name="mfa_authenticate"),
    path("sign-in/oidc/", oidc.sign_in, name="oidc_sign_in"),
    path("sign-in/oidc/callback/", oidc.callback, name="oidc_callback"),
    path("sign-in/forgotten/", resetting.forgotten, name="forgotten_password"),
    path("sign-in/reset/<str:key>/", resetting.reset_password, name="reset_password"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign_out"),
    path("language/", login_not_required(set_language), name="set_language"),
]
