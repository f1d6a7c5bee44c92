"""A loopback server, and a network in which no other place can be reached."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest

from skillrail.testing import Sandbox
from tests.skill_folders import SkillFolders


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Page)
        self.port = self.server_address[1]
        #: For each path, a function that writes the reply.
        self.pages = {}
        self.requests = []
        #: The fake resolver's names. Each look-up takes the next answer; the last one stays.
        self.names = {}
        #: The addresses that were dialled. Each call was put through to this server.
        self.dialled = []
        self.closing = threading.Event()

    def url(self, path="/", host="127.0.0.1", scheme="http"):
        return f"{scheme}://{host}:{self.port}{path}"

    def serve(self, path, body=b"", status=200, **headers):
        def reply(page):
            page.send_response(status)
            for name, value in {"Content_Length": len(body), **headers}.items():
                if value is not None:
                    page.send_header(name.replace("_", "-"), str(value))
            page.end_headers()
            page.wfile.write(body)

        self.pages[path] = reply

    def resolve(self, host, port, *_, **__):
        if answers := self.names.get(host):
            addresses = answers.pop(0) if len(answers) > 1 else answers[0]
        else:
            addresses = [_numeric(host)]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (a, port)) for a in addresses]

    def dial(self, address, timeout=None, **_):
        self.dialled.append(self.resolve(*address)[0][4][0])
        connection = socket.socket()
        connection.settimeout(timeout)
        connection.connect(self.server_address)
        return connection


def _numeric(host):
    with suppress(ValueError):
        return str(ip_address(host))
    with suppress(OSError):
        return socket.inet_ntoa(socket.inet_aton(host))
    raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        with suppress(OSError):  # the client hangs up on what is too long or too slow
            self.server.pages[self.path.partition("?")[0]](self)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def step(tmp_path):
    """Makes a sandbox whose skill is `function(ctx)`."""

    def make(function, timeout=60, **settings):
        folder = SkillFolders(tmp_path).add("a", timeout=timeout)
        return Sandbox(folder, fakes={"a": lambda _, ctx: {"got": function(ctx)}}, **settings)

    return make


@pytest.fixture(autouse=True)
def site(monkeypatch):
    with Site() as site:
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(socket, "getaddrinfo", site.resolve)
        monkeypatch.setattr(socket, "create_connection", site.dial)
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield site
        site.closing.set()
        site.shutdown()
