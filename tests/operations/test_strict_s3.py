"""An S3-compatible store that, as several do, refuses botocore's newer checksums."""

import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from skillrail.sdk.files import FileStore


class StrictStore(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # for `Expect: 100-continue`

    def do_POST(self):
        """Begins or completes an upload in parts."""
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.answer(b"<Result><UploadId>1</UploadId><ETag>1</ETag></Result>")

    def do_PUT(self):
        if "aws-chunked" in str(self.headers) or "x-amz-checksum" in str(self.headers).lower():
            self.send_error(400)
        else:
            self.server.objects[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
            self.answer(b"")

    def answer(self, body):
        self.send_response(200)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_an_upload_has_no_chunked_checksums(tmp_path):
    pytest.importorskip("s3fs")
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with ThreadingHTTPServer(("127.0.0.1", 0), StrictStore) as server:
        server.socket, server.objects = tls.wrap_socket(server.socket, server_side=True), {}
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        options = {
            "endpoint_url": f"https://127.0.0.1:{server.server_port}",
            "key": "key",
            "secret": "secret",
            "client_kwargs": {"verify": str(tmp_path / "ca.pem"), "region_name": "us-east-1"},
        }
        FileStore("s3://bucket/files", options, tmp_path).keep("note", b"hello")
        server.shutdown()
    assert list(server.objects.values()) == [b"hello"]
