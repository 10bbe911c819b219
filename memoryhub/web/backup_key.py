"""The page on which the owner saves the backup key, replaces it, or declines encryption."""

from typing import Literal
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from pydantic import BaseModel

from memoryhub.backups import keys
from memoryhub.backups.catalogue import current_plan
from memoryhub.backups.key_choices import accept_key, decline_encryption, replace_key
from memoryhub.core import access
from memoryhub.core.access import Author
from memoryhub.errors import Invalid
from memoryhub.web.forms import page_with_form, parse_filled
from memoryhub.web.requests import Request


class Errand(BaseModel):
    """The backup that the owner was about to download."""

    download: UUID | None = None


class Answer(BaseModel):
    choice: Literal["accept", "decline", "replace"]
    public_key: str = ""


@page_with_form
@never_cache
def backup_key(request: Request) -> HttpResponse:
    author = access.owner_as_author(request.user)
    if request.method == "POST":
        return _obey(request, author)
    key = None if keys.is_key_from_settings() else keys.key_to_save()
    context = {
        "plan": current_plan(),
        "is_key_from_settings": keys.is_key_from_settings(),
        "has_saved_key": keys.has_saved_key(),
        "key": key and str(key),
        "key_file": key and keys.key_file_text(key),
        "public_key": keys.public_key_of(key or keys.current_key()),
    }
    return render(request, "backups/key.html", context)


def _obey(request: Request, author: Author) -> HttpResponse:
    answer, errand = parse_filled(Answer, request.POST), parse_filled(Errand, request.GET)
    if keys.is_key_from_settings():
        raise Invalid(_("MEMORYHUB_BACKUP_KEY_FILE sets the key, so it cannot be changed here."))
    match answer.choice:
        case "replace":
            replace_key(author=author)
            return redirect(request.get_full_path())
        case "accept":
            accept_key(answer.public_key, author=author)
            messages.success(request, _("Downloads and copies are encrypted."))
        case "decline":
            decline_encryption(author=author)
            messages.success(request, _("Downloads and copies are not encrypted: whoever gets one can read it."))
    return redirect(reverse("backups", query=errand.model_dump(exclude_none=True)))
