"""Browsing the archive."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect


def browse(request: HttpRequest, slug: str) -> HttpResponse:
    return redirect("memories", slug)
