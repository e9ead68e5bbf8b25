"""An HTTP server on loopback that logs what it is asked and can be told to fail."""

import json
import re
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

Request = namedtuple("Request", "method path query headers json")
Reply = namedtuple("Reply", "status body headers", defaults=(None, {}))
HANG_UP = Reply(0)


def route(method, pattern):
    """Marks a method as an endpoint. It takes the request and the pattern's groups, and gives a Reply or its body."""

    def mark(function):
        function.route = method, re.compile(pattern)
        return function

    return mark


class LocalServer:
    """Each of `faults` sees every request first, and may change the data or return a Reply in the server's place."""

    def __init__(self):
        self.requests = []
        self.faults = []
        self.files = {}
        self.crashes = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.site = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.site}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self.crashes:
            raise self.crashes[0]

    def once(self, fault, when=lambda request: True, after=0):
        """Applies `fault`, a Reply or a function of the request, to the first that matches once `after` have passed."""
        matches = []

        def apply(request):
            if when(request):
                matches.append(request)
                if len(matches) == after + 1:
                    return fault(request) if callable(fault) else fault
            return None

        self.faults.append(apply)

    def answer(self, request):
        self.requests.append(request)
        for fault in self.faults:
            if isinstance(reply := fault(request), Reply):
                return reply
        return self.serve(request)

    def serve(self, request):
        reply = self.files.get(request.path, Reply(404, {"message": "Not Found"}))
        for name in dir(type(self)):
            method, pattern = getattr(getattr(type(self), name), "route", (None, None))
            if method == request.method and (found := pattern.fullmatch(request.path)):
                reply = getattr(self, name)(request, *found.groups())
        return reply if isinstance(reply, Reply) else Reply(200, reply)


class _Handler(BaseHTTPRequestHandler):
    def handle_one(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, json.loads(sent or "null"))
        try:
            status, body, headers = self.server.owner.answer(request)
        except Exception as crash:
            self.server.owner.crashes.append(crash)
            status, body, headers = 400, None, {}
        if status:
            content = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_one

    def log_message(self, *_):
        pass
