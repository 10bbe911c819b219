"""What some rows need first. It is rolled back with the call."""

from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY, TOTP
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from memoryhub.models import Backup, BackupPlan
from tests.accounts.helpers import code_for

SEED = "MFRGGZDFMZTWQ2LKNNWG23TPOBYXE43U"


def a_second_factor(visitor):
    if visitor.user:
        TOTP.activate(visitor.user, SEED)
        RecoveryCodes.activate(visitor.user)


def a_code(visitor):
    a_second_factor(visitor)
    return {"code": code_for(SEED)}


def a_scanned_seed(visitor):
    if visitor.user:
        visitor.keep_in_session(SECRET_SESSION_KEY, SEED)
    return {"code": code_for(SEED)}


def single_sign_on(visitor):
    if visitor.user:
        SocialAccount.objects.create(user=visitor.user, provider=settings.OIDC.issuer, uid="subject-1")


def a_file(_visitor):
    return {"files": SimpleUploadedFile("notes.md", b"- The gate shuts at nine\n")}


def a_backup_file(_visitor):
    return {"file": SimpleUploadedFile("saved.jsonl.zst", Backup.objects.get().path.read_bytes())}


def no_encryption(_visitor):
    BackupPlan.objects.update_or_create(pk=1, defaults={"encryption": BackupPlan.Encryption.OFF})


def a_fall(_visitor):
    BackupPlan.objects.update_or_create(pk=1, defaults={"fall": {"memories": [100, 1]}})
