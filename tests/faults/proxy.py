"""Sits between a worker and Redis, to lose a commit or its reply."""

import socket
import socketserver
import threading
from contextlib import suppress

from skillrail.store.connection import _assemble


class CommitProxy(socketserver.ThreadingTCPServer):
    """Swallows the first `count` calls of a script: the `request` itself, or only its `reply`."""

    daemon_threads = True

    def __init__(self, redis, swallow, count, script="commit"):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"redis://127.0.0.1:{self.server_address[1]}/0"
        self.redis_port, self.swallow = redis.port, swallow
        self.sha = redis.client.script_load(_assemble(script)[0]).encode()
        self.victims = threading.Semaphore(count)
        self.swallowed = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy = self.server
        self.is_deaf = False
        with socket.create_connection(("127.0.0.1", proxy.redis_port)) as redis, suppress(OSError):
            threading.Thread(target=self.relay_replies, args=[redis], daemon=True).start()
            while request := self.request.recv(2**16):
                if proxy.sha in request and proxy.victims.acquire(blocking=False):
                    self.is_deaf = True
                    if proxy.swallow == "request":
                        proxy.swallowed.append(request)
                        continue
                redis.sendall(request)
            redis.shutdown(socket.SHUT_RDWR)

    def relay_replies(self, redis):
        with suppress(OSError):
            while reply := redis.recv(2**16):
                self.server.swallowed.append(reply) if self.is_deaf else self.request.sendall(reply)
