"""allauth's two-factor views, each of which leaves an audit entry in the transaction of its change."""

from typing import Any, cast

from allauth.mfa.recovery_codes.views import GenerateRecoveryCodesView
from allauth.mfa.totp.views import ActivateTOTPView
from django.http import HttpResponse

from memoryhub.actions.credentials import changing_account
from memoryhub.models import User
from memoryhub.vocabulary import Event


class TurnOn(ActivateTOTPView):
    template_name = "profile/two_factor.html"

    def form_valid(self, form: Any) -> HttpResponse:
        with changing_account(cast(User, self.request.user), Event.TWO_FACTOR_ADDED):
            return super().form_valid(form)


class ReplaceCodes(GenerateRecoveryCodesView):
    template_name = "profile/new_codes.html"

    def form_valid(self, form: Any) -> HttpResponse:
        with changing_account(cast(User, self.request.user), Event.RECOVERY_CODES_REPLACED):
            return super().form_valid(form)
