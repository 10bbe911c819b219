import errno
import ipaddress
import socket
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from django.db import connections
from django.urls import reverse

from memoryhub.accounts.workspaces import issue_setup_secret
from memoryhub.demo import fill_demo
from memoryhub.errors import Unavailable
from memoryhub.management.base import ServiceCommand
from memoryhub.serving import serve
from memoryhub.worker.local import supervised_child


class Command(ServiceCommand):
    help = "Serve the pages, the API and MCP and, unless MEMORYHUB_REDIS_URL is set, run the background jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")
        parser.add_argument(
            "--processes", type=int, default=1, help="how many answer requests, each with its own models (default: 1)"
        )
        parser.add_argument("--demo", action="store_true", help="add a workspace with a fictional story to review")

    def handle(self, *args: Any, host: str, port: int, processes: int, demo: bool, **options: Any) -> None:
        if processes < 1:
            raise CommandError("--processes must be at least 1.")
        # Listening comes first: a server that cannot have its port must print no link or token.
        with _listen(host, port) as listener:
            address = _address(listener)
            _allow_hosts(listener)
            demo_token = fill_demo() if demo else None
            self._greet(address, demo_token)
            connections.close_all()
            with nullcontext() if settings.REDIS_URL else supervised_child():
                serve(listener, processes=processes)

    def _greet(self, address: str, demo_token: str | None) -> None:
        lines = [f"memoryhub is at {address}/", f"Its data is in {settings.DATA_DIR}"]
        if secret := issue_setup_secret():
            lines += ["", "Create the owner's account with this link. It works once:", ""]
            lines += [f"  {address}{reverse('setup', args=[secret])}"]
        else:
            lines += ["", "Sign in there. To set a new password, run: memoryhub resetpassword NAME"]
        if demo_token:
            lines += [
                "",
                "Write to the demo workspace as an agent with this token:",
                "",
                f"  export TOKEN={demo_token}",
            ]
        if settings.REDIS_URL:
            lines += ["", "MEMORYHUB_REDIS_URL is set, so also run `memoryhub worker` and `memoryhub beat`."]
        self.stdout.write("\n".join([*lines, "", ""]))
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise Unavailable("The port must be between 0 and 65535.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise Unavailable(f"Port {port} is already in use. Choose another with --port.") from error
        raise Unavailable(f"Cannot listen on {host!r}, port {port}: {error}") from error
    # Connections inherit this. Without it, a kept-alive client waits 40 ms for each answer's body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return settings.PUBLIC_URL or (f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


def _allow_hosts(listener: socket.socket) -> None:
    host = listener.getsockname()[0]
    if ipaddress.ip_address(host).is_loopback:
        settings.ALLOWED_HOSTS.append(host)
    elif not settings.PUBLIC_URL:
        # It was opened to the network on purpose, under names that we cannot know.
        settings.ALLOWED_HOSTS.append("*")
