from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from memoryhub import access
from memoryhub.actions.backups import request_backup
from memoryhub.queries.backups import backup_health, list_backups
from memoryhub.queries.jobs import workers_are_stalled
from memoryhub.web.requests import Request


@require_http_methods(["GET", "HEAD", "POST"])
def backups(request: Request) -> HttpResponse:
    author = access.owner_as_author(request.user)
    if request.method == "POST":
        request_backup(author=author)
        return redirect("backups")
    # Health is read first: if a backup ends in between, the page refreshes once more rather than once too few.
    context = {"health": backup_health(), "backups": list_backups(), "is_stalled": workers_are_stalled()}
    return render(request, "backups/page.html", context)
