"""What programs are written against, as plain data. Django must be set up first."""

import argparse
import inspect
import json
import re
from importlib import import_module

from django.core.management import find_commands, load_command_class
from django.core.serializers.json import DjangoJSONEncoder
from django.urls import get_resolver

from memoryhub.api.urls import api
from memoryhub.mcp.server import LISTED_TOOLS
from tests.hub import ROOT

MODULES = ("memoryhub.client", "memoryhub.client.anthropic", "memoryhub.client.langgraph")


def openapi():
    return json.loads(json.dumps(api.get_openapi_schema(), cls=DjangoJSONEncoder))


def interface():
    return {"names": names(), "python": python(), "tools": tools()}


def names():
    """Commands with their flags and choices, settings, and mem0's routes."""
    commands = [
        line
        for name in find_commands(str(ROOT / "memoryhub/management"))
        for line in _options(f"memoryhub {name}", load_command_class("memoryhub", name).create_parser("", name))
    ]
    settings = re.findall(r"MEMORYHUB_[A-Z0-9_]+", (ROOT / "docs/settings.md").read_text(encoding="utf-8"))
    routes = [f"/compat/mem0/{one.pattern}" for one in get_resolver("memoryhub.mem0.urls").url_patterns]
    return sorted({*commands, *settings, *routes})


def python():
    """Each public class's bases and fields, and each method's parameters."""
    found = {}
    for module in map(import_module, MODULES):
        for name in module.__all__:
            kind = getattr(module, name)
            ours = [base for base in kind.__mro__ if base.__module__.startswith("memoryhub")]
            fields = {field for base in ours for field in inspect.get_annotations(base) if not field.startswith("_")}
            found[f"{module.__name__}.{name}"] = {
                "has": sorted({base.__name__ for base in ours if base.__name__ in module.__all__} | fields)
            }
            for member in sorted({member for base in ours for member in vars(base)}):
                method = getattr(kind, member, None)
                if inspect.isfunction(method) and (member == "__init__" or not member.startswith("_")):
                    found[f"{module.__name__}.{name}.{member}"] = parameters_of(method)
    return found


def parameters_of(function):
    parameters = inspect.signature(function).parameters.values()
    named = [one for one in parameters if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)]
    return {
        "has": [one.name for one in named] + ["**" for one in parameters if one.kind == one.VAR_KEYWORD],
        "positional": [one.name for one in named if one.kind != one.KEYWORD_ONLY],
        "required": [one.name for one in named if one.default is one.empty],
    }


def tools():
    return {name: {"takes": tool.input_schema, "gives": tool.output_schema} for name, tool in LISTED_TOOLS.items()}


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
