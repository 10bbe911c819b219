"""Restoring from a backup, for the installation's owner and, before there is one, for the first-run link."""

from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from memoryhub import limits
from memoryhub.accounts.locked_out import find_locked_out
from memoryhub.accounts.workspaces import check_setup_secret
from memoryhub.backups.progress import current_progress
from memoryhub.core import access
from memoryhub.core.access import Author
from memoryhub.core.jobs import workers_are_stalled
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Backup, Changeset, Restore, User
from memoryhub.restoring.preview import EVERYTHING, Part, Preview
from memoryhub.restoring.runs import (
    FIRST_RUN,
    confirm_restore,
    first_run_restore,
    get_restore,
    recent_restores,
    request_preview,
    restorable_backup,
    stage_of,
    upload_for_preview,
)
from memoryhub.restoring.uploads import Upload
from memoryhub.web.forms import page_with_form, posted, status_of
from memoryhub.web.requests import Request

MOST_KEY_BYTES = 64 * 1024
FIRST_RUN_LAYOUT = "restoring/first_run.html"


class PartForm(forms.Form):
    """What to restore. A field that is filled in for another kind is refused, lest more be restored than was meant."""

    kind = forms.ChoiceField(choices=[(kind, kind) for kind in ("everything", "workspace", "memory")])
    workspace = forms.CharField(
        label=_("Workspace"),
        required=False,
        max_length=limits.NAME,
        widget=forms.TextInput({"list": "workspaces", "autocomplete": "off"}),
    )
    memory = forms.UUIDField(
        label=_("Memory id"),
        required=False,
        error_messages={"invalid": _("That is not an id. A memory's id is the last part of its page's address.")},
    )

    def clean(self) -> None:
        kind = self.cleaned_data.get("kind")
        for name in ("workspace", "memory"):
            if name == kind and not self.cleaned_data.get(name) and name not in self.errors:
                self.add_error(name, _("Say which one to restore."))
            elif name != kind and self.cleaned_data.get(name):
                self.add_error(name, _("Choose this option too, or empty the field."))

    def part(self) -> Part:
        return Part(workspace=self.cleaned_data["workspace"], memory_id=self.cleaned_data["memory"])


class _KeptFileInput(forms.FileInput):
    """htmx keeps the chosen file when it swaps in the form's errors."""

    def __init__(self) -> None:
        super().__init__({"hx-preserve": "true"})


class UploadForm(forms.Form):
    file = forms.FileField(label=_("Backup file"), widget=_KeptFileInput)
    key = forms.CharField(
        label=_("Key"),
        help_text=_("If the file is encrypted: the key that you kept. It starts with AGE-SECRET-KEY."),
        required=False,
        max_length=MOST_KEY_BYTES,
        widget=forms.PasswordInput({"autocomplete": "off"}, render_value=True),
    )
    key_file = forms.FileField(label=_("Or the key's file"), required=False, widget=_KeptFileInput)
    ledger = forms.FileField(
        label=_("Ledger of erasures"),
        help_text=_("Your newest erasures.jsonl, if anything was erased after the file was saved. That stays erased."),
        required=False,
        allow_empty_file=True,
        widget=_KeptFileInput,
    )

    def clean_key_file(self) -> str:
        file = self.cleaned_data["key_file"]
        if file and file.size > MOST_KEY_BYTES:
            raise ValidationError(_("That file is too large to be a key."))
        return file.read().decode(errors="replace") if file else ""

    def upload(self) -> Upload:
        file, ledger = self.cleaned_data["file"], self.cleaned_data["ledger"]
        key = self.cleaned_data["key"] or self.cleaned_data["key_file"]
        return Upload(file.name, file.file, key, ledger and ledger.file)

    def part(self) -> Part:
        return EVERYTHING


class PartUploadForm(PartForm, UploadForm):
    pass


@page_with_form
def restore_backup(request: Request, backup_id: UUID) -> HttpResponse:
    author = access.owner_as_author(request.user)
    backup = restorable_backup(backup_id)
    form = PartForm(posted(request))
    if form.is_valid():
        return redirect("restore_run", request_preview(backup.file_name, form.part(), author=author).id)
    context = {"form": form, "backup": backup, **_beside_the_choice(request)}
    return render(request, "restoring/choose.html", context, status=status_of(form))


@page_with_form
@sensitive_post_parameters()
def restore_file(request: Request) -> HttpResponse:
    author = access.owner_as_author(request.user)
    return _upload_page(request, PartUploadForm, author, _beside_the_choice(request))


@page_with_form
def restore_run(request: Request, restore_id: UUID) -> HttpResponse:
    author = access.owner_as_author(request.user)
    restore = get_restore(restore_id)
    backup = None if restore.is_uploaded else Backup.objects.filter(file_name=restore.file_name).first()
    again = reverse("restore_backup", args=[backup.id]) if backup else reverse("restore_file")
    return _run_page(request, restore, author, again=again)


@login_not_required
@page_with_form
@sensitive_post_parameters()
def first_restore_file(request: HttpRequest, secret: str) -> HttpResponse:
    check_setup_secret(secret)
    context = {"layout": FIRST_RUN_LAYOUT, "setup": reverse("setup", args=[secret])}
    return _upload_page(request, UploadForm, FIRST_RUN, context)


@login_not_required
@page_with_form
def first_restore_run(request: HttpRequest, secret: str, restore_id: UUID) -> HttpResponse:
    restore = first_run_restore(restore_id, secret)
    if restore is None:
        return redirect("restore_run", restore_id)
    setup = None if User.objects.filter(is_superuser=True).exists() else reverse("setup", args=[secret])
    again = reverse("first_restore_file", args=[secret])
    return _run_page(request, restore, FIRST_RUN, again=again, layout=FIRST_RUN_LAYOUT, setup=setup)


def _beside_the_choice(request: Request) -> dict[str, Any]:
    return {"workspaces": access.workspaces_of(request.user), "recent": recent_restores()}


def _upload_page(
    request: HttpRequest, form_class: type[UploadForm], author: Author, context: dict[str, Any]
) -> HttpResponse:
    """A run's page lies under its upload's."""
    form = form_class(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            run = f"{request.path}{upload_for_preview(form.upload(), form.part(), author=author).id}/"
        except Invalid as refusal:
            form.add_error(None, str(refusal))
        else:
            return HttpResponseClientRedirect(run) if HtmxDetails(request) else redirect(run)
    context = {"form": form, "most_bytes": limits.UPLOAD_BYTES, **context}
    return render(request, "restoring/upload.html", context, status=status_of(form))


def _run_page(request: HttpRequest, restore: Restore, author: Author, **context: Any) -> HttpResponse:
    """Shows the preview, the progress or the result. Posting confirms the preview."""
    refusal = None
    if request.method == "POST":
        try:
            confirm_restore(restore, author=author, warned_of_changes="warned" in request.POST)
        except Outdated as error:
            refusal, restore = error, get_restore(restore.id)
        else:
            return redirect(request.path)
    context |= {"refusal": refusal, **_about(request, restore)}
    return render(request, "restoring/run.html", context, status=status_of(refusal=refusal))


def _about(request: HttpRequest, restore: Restore) -> dict[str, Any]:
    preview = Preview.model_validate(restore.preview) if restore.preview else None
    context: dict[str, Any] = {"restore": restore, "preview": preview}
    if restore.is_busy:
        stage = stage_of(restore)
        # Those two stages are the backups' own work, which tells how far it is.
        step = current_progress() if stage in (Restore.Stage.VERIFYING, Restore.Stage.SAVING) else None
        context |= {"stage": stage, "step": step, "is_stalled": not stage and workers_are_stalled()}
    elif restore.state == Restore.State.DONE:
        if restore.safety_backup_id:
            context["safety_backup"] = Backup.objects.filter(pk=restore.safety_backup_id).first()
        if restore.changeset_id:
            context["changeset"] = Changeset.objects.filter(pk=restore.changeset_id, undone_at=None).first()
        if preview and not restore.memory_id:
            context["locked_out"] = find_locked_out(preview.part.workspace)
            context["origin"] = settings.PUBLIC_URL or request.build_absolute_uri("/").removesuffix("/")
    elif preview and restore.state == Restore.State.PREVIEWED:
        preview.add_words_from_history()
        context["changes_since"] = preview.changes_since()
    return context


urlpatterns = [
    path("backups/<uuid:backup_id>/restore/", restore_backup, name="restore_backup"),
    path("backups/restore/", restore_file, name="restore_file"),
    path("backups/restore/<uuid:restore_id>/", restore_run, name="restore_run"),
    path("setup/<str:secret>/restore/", first_restore_file, name="first_restore_file"),
    path("setup/<str:secret>/restore/<uuid:restore_id>/", first_restore_run, name="first_restore_run"),
]
