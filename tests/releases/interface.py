"""What programs are written against, as plain data. Django must be set up first."""

import argparse
import json
import re

from django.core.management import find_commands, load_command_class
from django.core.serializers.json import DjangoJSONEncoder

from memoryhub.api.urls import api
from memoryhub.mcp.server import LISTED_TOOLS
from tests.hub import ROOT


def openapi():
    return json.loads(json.dumps(api.get_openapi_schema(), cls=DjangoJSONEncoder))


def interface():
    return {"names": names(), "tools": tools()}


def names():
    """Commands with their flags and choices, and settings."""
    commands = [
        line
        for name in find_commands(str(ROOT / "memoryhub/management"))
        for line in _options(f"memoryhub {name}", load_command_class("memoryhub", name).create_parser("", name))
    ]
    settings = re.findall(r"MEMORYHUB_[A-Z0-9_]+", (ROOT / "docs/reference.md").read_text(encoding="utf-8"))
    return sorted({*commands, *settings})


def tools():
    return {name: tool.input_schema for name, tool in LISTED_TOOLS.items()}


def _options(command, parser):
    yield command
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from _options(f"{command} {name}", subparser)
        elif action.help != argparse.SUPPRESS:
            for flag in action.option_strings or [action.dest.upper()]:
                yield f"{command} {flag}"
                yield from (f"{command} {flag} {choice}" for choice in action.choices or ())
