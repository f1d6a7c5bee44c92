"""The way to a Redis, which can fall silent without closing, or lead to another server."""

import select
import socket
import socketserver
import threading
from contextlib import suppress


class Network(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, redis):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"redis://127.0.0.1:{self.server_address[1]}/0"
        #: Where new connections lead.
        self.redis = redis
        #: A connection carries data only in the epoch that it was made in.
        self.epoch = object()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def fall_silent(self):
        self.epoch = None

    def come_back(self):
        self.epoch = object()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        network, epoch = self.server, self.server.epoch
        with suppress(OSError), socket.create_connection(("127.0.0.1", network.redis.port)) as far:
            other = {self.request: far, far: self.request}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                if epoch and epoch is network.epoch:
                    other[ready].sendall(data)
