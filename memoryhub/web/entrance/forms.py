from typing import Any

from allauth.account.forms import LoginForm
from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from memoryhub.models import User
from memoryhub.web.fields import EmailField, NewPasswordField, UsernameField


class SignInForm(LoginForm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["login"] = UsernameField()
        self.fields["password"] = forms.CharField(
            label=_("Password"), strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
        )

    def add_prefix(self, field_name: str) -> str:
        """Password managers, and scripts, know the field as `username`."""
        return "username" if field_name == "login" else field_name


class ForgottenForm(forms.Form):
    email = EmailField()


class NewPasswordForm(forms.Form):
    password = NewPasswordField(label=_("New password"))

    def __init__(self, data: Any, *, user: User) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, self.user)
        return password


class NewAccountForm(forms.Form):
    username = UsernameField()
    password = NewPasswordField(label=_("Password"))

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, User(username=self.cleaned_data.get("username", "")))
        return password
