from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from memoryhub import access
from memoryhub.actions.backups import request_backup
from memoryhub.actions.backups.drills import dismiss_failed_drill, request_drill
from memoryhub.actions.backups.falls import accept_fall
from memoryhub.actions.backups.plan import change_plan
from memoryhub.actions.backups.rewriting import request_rewrite
from memoryhub.errors import Invalid, NotFound
from memoryhub.queries.backup_progress import current_progress
from memoryhub.queries.backups import backup_health, get_backup, kept_until
from memoryhub.queries.erasures import backups_with_erased_content
from memoryhub.queries.jobs import workers_are_stalled
from memoryhub.web.addresses import is_local
from memoryhub.web.backups.forms import AcceptanceForm, PlanForm
from memoryhub.web.forms import page_with_form, status_of
from memoryhub.web.requests import Request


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
        change_plan(form.cleaned_data, author=author)
        messages.success(request, _("Plan saved."))
    return redirect("backups")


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


@require_safe
@never_cache
def download(request: Request, backup_id: UUID) -> FileResponse:
    access.owner_as_author(request.user)
    try:
        file = get_backup(backup_id).path.open("rb")
    except OSError as error:
        raise NotFound(_("Cannot read the backup's file: %(cause)s.") % {"cause": error.strerror}) from error
    return FileResponse(file, as_attachment=True, content_type="application/octet-stream")


def _page(request: Request, form: PlanForm | None = None) -> HttpResponse:
    health, holding = backup_health(), backups_with_erased_content()
    until = kept_until(holding) if holding else {}
    context = {
        "health": health,
        "progress": current_progress(),
        "is_stalled": workers_are_stalled(),
        "holding_erased": [(backup, until[backup.id]) for backup in holding],
        "form": form or PlanForm(instance=health.plan),
        "encrypts": settings.BACKUPS_ARE_ENCRYPTED,
        "bucket": settings.BACKUP_BUCKET and settings.BACKUP_BUCKET.name,
    }
    return render(request, "backups/page.html", context, status=status_of(form))
