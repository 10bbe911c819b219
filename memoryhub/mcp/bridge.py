"""`memoryhub mcp`: MCP on stdin and stdout, for clients that start a command. It needs no data folder."""

import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import closing
from typing import NoReturn

from memoryhub.errors import Invalid, Refusal
from memoryhub.mcp.relay import Relay

HELP = "Speak MCP on stdin and stdout, and pass each request on to a running hub."
DEFAULT_URL = "http://127.0.0.1:8000"


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would repeat a stray argument, which may well be the token.
        sys.exit("memoryhub mcp: It takes only --url URL and --token TOKEN. See: memoryhub mcp --help")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--url", help=f"the hub's address (default: MEMORYHUB_URL, or else {DEFAULT_URL})")
    parser.add_argument("--token", help="an agent's token (default: MEMORYHUB_TOKEN, which `ps` does not show)")


def main(arguments: Sequence[str]) -> None:
    parser = Parser(prog="memoryhub mcp", description=HELP)
    add_arguments(parser)
    options = parser.parse_args(arguments)
    run(url=options.url, token=options.token)


def run(*, url: str | None, token: str | None) -> None:
    """A bad start ends it, so that the client shows why. After that, only the end of stdin does."""
    try:
        url = url or os.environ.get("MEMORYHUB_URL") or DEFAULT_URL
        with closing(Relay(url, _usable(token or os.environ.get("MEMORYHUB_TOKEN", "")))) as relay:
            relay.check()
            for line in sys.stdin.buffer:
                if line.strip() and (answer := relay.answer(line)):
                    print(json.dumps(answer), flush=True)
    except Refusal as refusal:
        sys.exit(f"memoryhub mcp: {refusal}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The client has gone. Python would otherwise try the pipe again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _usable(token: str) -> str:
    token = token.strip()
    if not token:
        raise Invalid("Set MEMORYHUB_TOKEN to an agent's token. An admin makes one under Agents, Access tokens.")
    if not (token.isascii() and token.isprintable()):
        raise Invalid("The token holds a character that no token has, such as a curly quote.")
    return token
