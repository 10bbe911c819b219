from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memoryhub import access
from memoryhub.actions.tokens import create_agent_token, pin_token, revoke_token, rotate_token
from memoryhub.drafts.values import Label
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.models import Token
from memoryhub.queries.tokens import get_token, list_tokens
from memoryhub.web.addresses import address
from memoryhub.web.forms import page_with_form, status_of
from memoryhub.web.parsing import Paging, parse_filled
from memoryhub.web.requests import WorkspaceRequest, in_workspace
from memoryhub.web.tokens.forms import PinsForm, RotationForm, TokenForm

PAGE_SIZE = 50


class TokenQuery(Paging):
    agent: Label = ""
    revoked: bool = False


@page_with_form
@in_workspace
def tokens(request: WorkspaceRequest) -> HttpResponse:
    access.require_admin(request.actor)
    query = parse_filled(TokenQuery, request.GET)
    blank = TokenForm(initial={"name": query.agent})
    if request.method != "POST":
        return _list_page(request, query, blank)
    form = TokenForm(request.POST)
    if not form.is_valid():
        return _list_page(request, query, form)
    try:
        secret = create_agent_token(**form.cleaned_data, actor=request.actor)
    except Invalid as refusal:
        return _list_page(request, query, form, refusal)
    except Outdated as refusal:
        return _list_page(request, query, blank, refusal)
    return _secret_page(request, secret)


@page_with_form
@in_workspace
def token(request: WorkspaceRequest, token_id: UUID) -> HttpResponse:
    """Posting to it sets the pins."""
    found = get_token(request.actor, token_id)
    if request.method != "POST":
        return _token_page(request, found)
    form = PinsForm(request.POST)
    if not form.is_valid():
        return _token_page(request, found, pins=form)
    try:
        pin_token(token_id, **form.cleaned_data, actor=request.actor)
    except (Invalid, Outdated) as refusal:
        return _token_page(request, found, pins=form, refusal=refusal)
    messages.success(request, _("Pins saved."))
    return redirect(address("token", request.actor, token_id))


@require_POST
@in_workspace
def rotate(request: WorkspaceRequest, token_id: UUID) -> HttpResponse:
    found, form = get_token(request.actor, token_id), RotationForm(request.POST)
    if not form.is_valid():
        return _token_page(request, found, refusal=Invalid(_("Choose when the old token stops working.")))
    try:
        secret = rotate_token(token_id, grace=form.cleaned_data["grace"], actor=request.actor)
    except Outdated as refusal:
        return _token_page(request, get_token(request.actor, token_id), refusal=refusal)
    return _secret_page(request, secret, replaced=get_token(request.actor, token_id))


@require_POST
@in_workspace
def revoke(request: WorkspaceRequest, token_id: UUID) -> HttpResponse:
    revoke_token(get_token(request.actor, token_id), actor=request.actor)
    messages.success(request, _("Token revoked."))
    return redirect(address("tokens", request.actor))


def _list_page(
    request: WorkspaceRequest, query: TokenQuery, form: TokenForm, refusal: Refusal | None = None
) -> HttpResponse:
    page = list_tokens(request.actor, **query.model_dump(), limit=PAGE_SIZE)
    context = {"page": page, "query": query, "form": form, "refusal": refusal, "now": timezone.now()}
    return render(request, "tokens/list.html", context, status=status_of(form, refusal=refusal))


def _token_page(
    request: WorkspaceRequest, found: Token, *, pins: PinsForm | None = None, refusal: Refusal | None = None
) -> HttpResponse:
    pins = pins or PinsForm(initial={name: getattr(found, name) for name in PinsForm.base_fields})
    context = {"token": found, "pins": pins, "rotation": RotationForm(), "refusal": refusal, "now": timezone.now()}
    return render(request, "tokens/token.html", context, status=status_of(pins, refusal=refusal))


def _secret_page(request: WorkspaceRequest, secret: str, replaced: Token | None = None) -> HttpResponse:
    """The answer to the POST itself: a redirect would have to carry the secret, or store it."""
    context = {"secret": secret, "holder": access.actor_for_token(secret), "replaced": replaced, "now": timezone.now()}
    response = render(request, "tokens/secret.html", context)
    add_never_cache_headers(response)
    return response
