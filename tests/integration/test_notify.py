"""`notify`, against a server that checks signatures with the Standard Webhooks library."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from skillrail import Refusal
from tests.cluster import PATIENCE_SECONDS, Cluster, until

SECRET = "whsec_" + base64.b64encode(b"0123456789abcdef01234567").decode()


class Hooks(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts, self.statuses = [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def about(self, run):
        return [post for post in self.posts if run.id.encode() in post[2]]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.server.posts.append((self.path, dict(self.headers), body))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(b'{"errcode": 0}')

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def hooks():
    with Hooks() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def site(tmp_path_factory, hooks):
    channels = {
        "hook": {"url": f"{hooks.url}/hook/t0ken-in-the-path", "secret": SECRET},
        "plain": {"url": f"{hooks.url}/plain", "secret": "not Base64!"},
        "team": {"url": f"{hooks.url}/team", "kind": "dingtalk", "keyword": "通知"},
    }
    with Cluster(tmp_path_factory.mktemp("notify"), channels=channels, lease_seconds=10) as cluster:
        cluster.add_skill("echo", "def run(params): return {'got': params}", idempotent=True)
        cluster.add_skill("large", "def run(): return {'text': 'x' * 2_000_000}", idempotent=True)
        cluster.add_skill("reviewed", main_workflow=[{"use": "echo", "approval": True}])
        cluster.start_worker()
        yield cluster


def outcomes(site, run):
    return [line["outcome"] for line in site.client.logs(run.id) if line["event"] == "notify"]


def test_each_rest_is_one_signed_event(site, hooks):
    inputs = {"text": "你好", "password": "hunter2-secret"}
    run = site.client.submit(skills=["reviewed"], inputs=inputs, notify="hook")
    until(lambda: hooks.about(run))
    site.client.approve(run.id)
    until(lambda: outcomes(site, run) == ["sent", "sent"])

    posts = hooks.about(run)
    events = [Webhook(SECRET).verify(body, headers) for _, headers, body in posts]
    assert [(e["type"], e["data"]["state"]) for e in events] == [
        ("run.waiting", "waiting"),
        ("run.succeeded", "succeeded"),
    ]
    assert events[1]["data"]["output"]["got"]["text"] == "你好"
    assert b"hunter2" not in posts[1][2]
    assert posts[0][1]["webhook-id"] != posts[1][1]["webhook-id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(posts[0][2], posts[1][1])


def test_an_event_is_sent_again_under_its_id_until_it_is_taken(site, hooks):
    hooks.statuses += [500, 404]
    run = site.client.submit(skills=["echo"], notify=["hook"])
    until(lambda: outcomes(site, run) == ["failed", "failed", "sent"])
    assert len({headers["webhook-id"] for _, headers, _ in hooks.about(run)}) == 1
    assert "t0ken" not in json.dumps(site.client.logs(run.id)) + site.processes[0].log.read_text()

    hooks.statuses += [410]
    run = site.client.submit(skills=["echo"], notify=["hook"])
    until(lambda: outcomes(site, run) == ["failed"])
    assert site.client.admin.outbox.pending() == {}


def test_a_chat_gets_words_and_a_webhook_no_huge_body(site, hooks):
    made = site.cli_json("submit", "-s", "large", "--notify", "Team", "--notify", "plain")
    run = site.client.get(made["id"]).wait(PATIENCE_SECONDS)
    until(lambda: outcomes(site, run) == ["sent", "sent"])
    (_, headers, body), (_, _, chat) = sorted(hooks.about(run), key=lambda post: post[0])
    assert Webhook(b"not Base64!").verify(body, headers)["data"]["output"] is None
    assert json.loads(chat)["text"]["content"].startswith(f"通知\nSkillrail: run {run.id} has succ")


def test_an_unknown_channel_is_refused(site):
    with pytest.raises(Refusal, match="Known: hook, plain, team"):
        site.client.submit(skills=["echo"], notify="nobody")


def test_a_dead_letter_is_told_once_while_held_items_go_on(site, hooks):
    code = "import os\ndef run(params):\n    params['n'] in (0, 5) and os._exit(1)\n    return {}"
    site.add_skill("paced", code, rate_limit={"limit": 1, "per": 0.2})
    each = {"use": "paced", "for_each": list(range(8)), "with": {"n": "$item"}}
    site.add_skill("all_paced", main_workflow=[each])
    run = site.client.submit(skills=["all_paced"], notify="hook")
    until(lambda: [s["state"] for s in site.client.get(run.id).steps].count("succeeded") == 6)
    until(lambda: len(site.client.dead_letters(run_id=run.id)) == 2)
    until(lambda: hooks.about(run) and not site.client.admin.undelivered())
    assert len(hooks.about(run)) == 2
