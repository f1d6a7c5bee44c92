"""A run is one trace, as a server that speaks OTLP over HTTP receives it."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.cluster import PATIENCE_SECONDS, until
from tests.web.site import Site

TRACE, PARENT = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
CALLS = """
import os
from concurrent.futures import ThreadPoolExecutor
from skillrail import TransientError

def run(params, ctx):
    if ctx.attempt == 1:
        raise TransientError("Not now, hunter2-secret.", code="BUSY")
    if ctx.attempt == 2:
        os._exit(1)
    ThreadPoolExecutor().submit(ctx.http.get, ctx.config["url"] + "/hunter2-secret").result()
    return {"done": True}
"""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        for resource in ExportTraceServiceRequest.FromString(sent).resource_spans:
            self.server.spans += [span for scope in resource.scope_spans for span in scope.spans]
        self.send_response(200)
        self.end_headers()

    def do_GET(self):
        self.server.traceparent = self.headers["traceparent"]
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.spans, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_run_is_one_trace_from_its_caller_to_its_requests(cluster, collector):
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_BSP_SCHEDULE_DELAY": "20"}
    cluster.configure(skills={"calls": {"config": {"url": collector.url}}})
    cluster.add_skill("calls", CALLS, idempotent=True, backoff=0.5)
    cluster.add_skill("echo", "def run(): return {'a': 1}", idempotent=True)
    cluster.start_worker("-c", "1", **env)
    site, header = Site(cluster, **env), {"traceparent": f"00-{TRACE}-{PARENT}-01"}
    made = site.ask("POST", "/runs", headers=header, json={"skills": ["calls", "echo"]}).json()
    assert site.settled(made["id"]).state == "succeeded"

    until(lambda: len(collector.spans) == 6)
    spans = sorted(collector.spans, key=lambda span: span.start_time_unix_nano)
    submit, first, lost, third, request, echo = spans
    assert [span.name for span in spans] == ["submit", *["calls"] * 3, "GET", "echo"]
    assert {span.trace_id.hex() for span in spans} == {TRACE}
    assert submit.parent_span_id.hex() == PARENT
    assert {span.parent_span_id for span in (first, lost, third, echo)} == {submit.span_id}
    assert request.parent_span_id == third.span_id
    assert [span.status.message for span in (first, lost, third)] == ["BUSY", "WORKER_LOST", ""]
    assert collector.traceparent == f"00-{TRACE}-{request.span_id.hex()}-01"
    assert "hunter2" not in str(spans)

    collector.spans.clear()  # from a client that does not trace
    cluster.client.submit(skills=["echo", "echo"]).wait(PATIENCE_SECONDS)
    until(lambda: len(collector.spans) == 2)
    assert len({span.trace_id for span in collector.spans}) == 1
