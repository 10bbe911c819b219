"""`memoryhub connect`: sets up a client for the project in the current folder."""

import io
import os
import shutil
import sys
import sysconfig
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path

from memoryhub.connect.address import hub_address
from memoryhub.connect.arguments import Parser, add_client_and_url
from memoryhub.connect.changes import plan, write
from memoryhub.connect.clients import CLIENTS, Client
from memoryhub.connect.diffs import HIDDEN, diff
from memoryhub.errors import Refusal
from memoryhub.proxies import is_on_this_machine

HELP = "Set up Claude Code, Codex, Cursor or VS Code to use a hub, for the project in this folder."


def add_arguments(parser: ArgumentParser) -> None:
    add_client_and_url(parser)
    parser.add_argument("--dry-run", action="store_true", help="show the changes, and make none")


def main(arguments: Sequence[str]) -> None:
    parser = Parser(prog="memoryhub connect", description=HELP)
    add_arguments(parser)
    options = parser.parse_args(arguments)
    run(options.client, url=options.url, dry_run=options.dry_run)


def run(client: str, *, url: str | None, dry_run: bool) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The terminal's encoding may lack a character of a path.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print("\n".join(_connect(CLIENTS[client], hub_address(url), dry_run=dry_run)), flush=True)
    except Refusal as refusal:
        sys.exit(f"memoryhub connect: {refusal}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has gone. Python would otherwise try the pipe again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _connect(client: Client, url: str, *, dry_run: bool) -> list[str]:
    edits = client.edits(url)
    changes = plan(Path(), edits)
    report = [line for change in changes for line in (*diff(change, ours=edits[change.name]("")), "")]
    if any(HIDDEN in line for line in report):
        report.append(f"{HIDDEN} stands for text that was there before, which may hold a secret.")
    names = ", ".join(change.name for change in changes)
    if not changes:
        report.append(f"Nothing to change: {client.title} is set up for {url}.")
    elif dry_run:
        return [*report, f"Nothing was changed. Without --dry-run, this writes {names}."]
    else:
        write(changes)
        report.append(f"Wrote {names}.")
    return [*report, *_advice(client, url)]


def _advice(client: Client, url: str) -> Iterator[str]:
    yield "The entries for memoryhub hold no token, and can be committed."
    if is_on_this_machine(url):
        yield f"{url} is on this machine. For a hub that the team shares, run this again with --url."
    yield f"The hook runs `memoryhub` with no path, so that it suits everyone. It must be on {client.title}'s PATH."
    if not shutil.which("memoryhub"):
        yield f"It is not on yours: link to {Path(sysconfig.get_path('scripts'), 'memoryhub')} from a folder that is."
    yield ""
    if os.environ.get("MEMORYHUB_TOKEN", "").strip():
        yield f"Next: start {client.title} from this shell, where MEMORYHUB_TOKEN is set."
    else:
        yield "Next: get an agent's token from an admin (Agents, Access tokens), or from `memoryhub token create`."
        yield f"Set MEMORYHUB_TOKEN to it, and start {client.title} from that shell."
    yield client.first_start
