"""Backups span workspaces, so these pages are the installation's owner's alone."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from memoryhub.backups.catalogue import backup_health, current_plan, kept_until
from memoryhub.backups.copying import choose_folder
from memoryhub.backups.creating import request_backup
from memoryhub.backups.downloads import KeyNotSaved, download_backup, download_ledger
from memoryhub.backups.drills import dismiss_failed_drill, request_drill
from memoryhub.backups.erased import backups_with_erased_content, out_of_reach
from memoryhub.backups.folder import Folder
from memoryhub.backups.keys import has_saved_key, is_key_from_settings
from memoryhub.backups.plan import change_plan
from memoryhub.backups.progress import current_progress
from memoryhub.backups.retention import accept_fall
from memoryhub.backups.rewriting import request_rewrite
from memoryhub.core import access
from memoryhub.core.jobs import workers_are_stalled
from memoryhub.erasure.ledger import LEDGER_NAME
from memoryhub.errors import Invalid
from memoryhub.models import BackupPlan
from memoryhub.web.addresses import is_local
from memoryhub.web.backup_key import Errand, backup_key
from memoryhub.web.forms import SavesChanges, page_with_form, parse_filled, status_of
from memoryhub.web.locales import zone_names
from memoryhub.web.requests import Request


class AcceptanceForm(forms.Form):
    seen = forms.UUIDField()


class FolderForm(forms.Form):
    folder = forms.CharField(
        label=gettext_lazy("Folder for copies"),
        help_text=gettext_lazy("Its full path, on the machine that runs memoryhub."),
        required=False,
        max_length=1000,
    )


@page_with_form
def backups(request: Request) -> HttpResponse:
    author = access.owner_as_author(request.user)
    if request.method == "POST":
        request_backup(author=author)
        return redirect("backups")
    return _page(request)


@page_with_form
def plan(request: Request) -> HttpResponse:
    author = access.owner_as_author(request.user)
    if request.method == "POST":
        form = PlanForm(request.POST)
        if not form.is_valid():
            return _page(request, form)
        change_plan(form.changes, author=author)
        messages.success(request, _("Plan saved."))
    return redirect("backups")


@page_with_form
def folder(request: Request) -> HttpResponse:
    author = access.owner_as_author(request.user)
    if request.method != "POST":
        return redirect("backups")
    form = FolderForm(request.POST)
    if form.is_valid():
        try:
            choose_folder(form.cleaned_data["folder"], author=author)
        except Invalid as refusal:
            form.add_error("folder", str(refusal))
    if form.errors:
        return _page(request, folder_form=form)
    if not form.cleaned_data["folder"]:
        messages.success(request, _("No new copies go to a folder. Those already made stay until the clean-up."))
        return redirect("backups")
    messages.success(request, _("Folder saved. The backups are being copied to it."))
    is_key_due = current_plan().encryption == BackupPlan.Encryption.ON and not has_saved_key()
    return redirect("backup_key" if is_key_due else "backups")


@require_POST
def accept(request: Request) -> HttpResponse:
    author, form = access.owner_as_author(request.user), AcceptanceForm(request.POST)
    if not form.is_valid():
        raise Invalid(_("Reload the Backups page and try again."))
    accept_fall(author=author, seen=form.cleaned_data["seen"])
    messages.success(request, _("Accepted. The clean-up resumes after the next backup."))
    return redirect("backups")


@require_POST
def rewrite(request: Request) -> HttpResponse:
    request_rewrite(author=access.owner_as_author(request.user))
    page = request.POST.get("next", "")
    return redirect(page if is_local(page) else "backups")


@require_POST
def verify_again(request: Request, backup_id: UUID) -> HttpResponse:
    request_drill(backup_id, author=access.owner_as_author(request.user))
    return redirect("backups")


@require_POST
def dismiss(request: Request, backup_id: UUID) -> HttpResponse:
    access.owner_as_author(request.user)
    dismiss_failed_drill(backup_id)
    return redirect("backups")


@require_GET
@never_cache
def download(request: Request, backup_id: UUID) -> HttpResponseBase:
    try:
        prepared = download_backup(backup_id, author=access.owner_as_author(request.user))
    except KeyNotSaved:
        return redirect(reverse("backup_key", query={"download": backup_id}))
    return _attachment(prepared.file, prepared.name)


@require_GET
@never_cache
def ledger(request: Request) -> FileResponse:
    return _attachment(BytesIO(download_ledger(author=access.owner_as_author(request.user))), LEDGER_NAME)


def _attachment(file: BinaryIO, name: str) -> FileResponse:
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")


def _time_zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(zone_names())]


class PlanForm(SavesChanges, forms.ModelForm):  # type: ignore[type-arg]
    time_zone = forms.ChoiceField(label=gettext_lazy("Time zone"), choices=_time_zones)

    class Meta:
        model = BackupPlan
        fields = ["every_hours", "weekday", "at", "time_zone", "keep_days", "keep_weeks", "keep_months"]
        labels = {
            "every_hours": gettext_lazy("How often"),
            "weekday": gettext_lazy("Day, if weekly"),
            "at": gettext_lazy("At"),
            "keep_days": gettext_lazy("Days kept"),
            "keep_weeks": gettext_lazy("Weeks kept"),
            "keep_months": gettext_lazy("Months kept"),
        }
        widgets = {"at": forms.TimeInput({"type": "time"}, format="%H:%M")}


def _page(request: Request, form: PlanForm | None = None, *, folder_form: FolderForm | None = None) -> HttpResponse:
    health, holding = backup_health(), backups_with_erased_content()
    until, copy_folder = kept_until(holding) if holding else {}, health.plan.copy_folder
    errand = parse_filled(Errand, request.GET)
    context = {
        "health": health,
        "progress": current_progress(),
        "is_stalled": workers_are_stalled(),
        "holding_erased": [(backup, until[backup.id]) for backup in holding],
        "rewrite_failed": any(backup.rewrite_error for backup in holding),
        "out_of_reach": out_of_reach(),
        "to_download": next((backup for backup in health.backups if backup.id == errand.download), None),
        "form": form or PlanForm(instance=health.plan),
        "folder_form": folder_form or FolderForm(initial={"folder": copy_folder}),
        "folder_shares_a_disk": copy_folder and Folder(Path(copy_folder)).shares_a_disk_with_the_data,
        "bucket": settings.BACKUP_BUCKET,
        "is_key_from_settings": is_key_from_settings(),
    }
    return render(request, "backups/page.html", context, status=status_of(form or folder_form))


urlpatterns = [
    path("", backups, name="backups"),
    path("plan/", plan, name="backup_plan"),
    path("folder/", folder, name="backup_folder"),
    path("key/", backup_key, name="backup_key"),
    path("ledger/", ledger, name="download_ledger"),
    path("accept-fall/", accept, name="accept_fall"),
    path("rewrite/", rewrite, name="rewrite_backups"),
    path("<uuid:backup_id>/verify/", verify_again, name="verify_backup"),
    path("<uuid:backup_id>/dismiss/", dismiss, name="dismiss_failed_drill"),
    path("<uuid:backup_id>/download/", download, name="download_backup"),
]
