"""Serves the review page on the loopback interface."""

import socket
from typing import Self

import uvicorn

from issuefold.backlog.review.desk import Desk
from issuefold.errors import IssuefoldError
from issuefold.web.guard import Guard
from issuefold.web.routes import application

USUAL_PORT = 8377


class Server:
    """It listens from the moment it is made. With no `port`, it takes the usual one, or any if that is in use."""

    def __init__(self, desk: Desk, port: int | None = None) -> None:
        self._socket = _listening(port)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/"
        config = uvicorn.Config(
            Guard(application(desk)),
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def run(self) -> None:
        """Answers until `stop` is called or the process is interrupted."""
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listening(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        reason = (error.strerror or "").partition(" (")[0]
        raise IssuefoldError(f"Cannot listen on port {port} ({reason}); name another with --port.") from None
    # Connections inherit it. Without it, each answer's body waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
