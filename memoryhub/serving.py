"""Runs the ASGI application in one process or in several. A new process imports this before Django is set up."""

import multiprocessing
import signal
import socket
import threading
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any

import uvicorn
from django.conf import settings
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from memoryhub.core.logs import log_what_python_prints
from memoryhub.errors import Unavailable


class Supervisor(Multiprocess):
    def handle_hup(self) -> None:
        """Closing the terminal ends the server, as it does a single process. Uvicorn would restart them."""
        self.handle_term()


def serve(listener: socket.socket, *, processes: int) -> None:
    """On SIGTERM it finishes the requests in flight."""
    config = uvicorn.Config(
        partial(_application, settings.ALLOWED_HOSTS),
        factory=True,
        workers=processes,
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=10,
        # Loading a model keeps a process from answering for seconds.
        timeout_worker_healthcheck=120,
    )
    if processes == 1:
        uvicorn.Server(config).run(sockets=[listener])
        return
    (supervisor := Supervisor(config, sockets=[listener])).run()
    if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
        raise Unavailable("A process could not start. The log above says why.")


def _application(allowed_hosts: list[str]) -> Any:
    from memoryhub.asgi import application

    settings.ALLOWED_HOSTS = allowed_hosts
    if parent := multiprocessing.parent_process():
        log_what_python_prints()
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    return application


def _end_with(parent: BaseProcess) -> None:
    """Left behind by a parent that was killed, this process would keep the port from the next one."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
