"""A token sees only its own runs, unless it has `runs.read`."""

import json

import httpx
import pytest

from tests.cluster import PATIENCE_SECONDS
from tests.web.site import TOKENS, Site, refusal


@pytest.fixture(scope="module")
def site(web_cluster):
    grants = {"ana": ["chat.*"], "bo": ["chat.*"], "audit": ["runs.read"], "till": ["signal.paid"]}
    tokens = {name: {"token": f"{name}-key", "permissions": may} for name, may in grants.items()}
    tokens["till"]["token"] = TOKENS["till"]
    return Site(web_cluster, SKILLRAIL_API_TOKENS=json.dumps(tokens))


def submitted(site, token, **request):
    return site.settled(site.ask("POST", "/runs", token, **request).json()["id"])


def test_anothers_run_is_not_there(site):
    upload = {"data": {"skills": "report", "labels": '{"c": "x"}'}, "files": {"file": b"Ana's"}}
    report = submitted(site, "ana-key", **upload)
    down = {"skills": ["post"], "inputs": {"text": "Hi", "to": "down"}}
    dead = submitted(site, "ana-key", json=down)

    reads = [f"/runs/{report.id}{rest}" for rest in ("", "/logs", "/events", "/files/upload")]
    reads += [f"/console/runs/{report.id}", f"/console/runs/{report.id}/step?id=report"]
    for path in [*reads, f"/runs?before={report.id}"]:
        tokens = ("ana-key", "audit-key", "bo-key")
        assert [site.ask("GET", path, t).status_code for t in tokens] == [200, 200, 404], path
    lists = "/runs /runs?label=c=x /runs?search=upload /dead-letters / /console/dead-letters"
    for path in [*lists.split(), f"/dead-letters?run_id={dead.id}"]:
        for token, sees in {"ana-key": True, "audit-key": True, "bo-key": False}.items():
            text = site.ask("GET", path, token).text
            assert (report.id in text or dead.id in text) == sees, (path, token)
    for action in ("retry", "cancel", "approve", "signals/paid"):
        assert refusal(site.ask("POST", f"/runs/{dead.id}/{action}", "bo-key"))[0] == 404
    assert site.ask("POST", "/runs/cancel", "bo-key", json={"all": True}).json() == []

    again = {"skills": ["report"], "inputs": {"file": report.to_dict()["inputs"]["file"]}}
    assert refusal(site.ask("POST", "/runs", "bo-key", json=again))[1] == "FILE_NOT_FOUND"
    assert submitted(site, "ana-key", json=again).state == "succeeded"

    history = site.ask("POST", f"/runs/{dead.id}/cancel", "ana-key").json()["history"]
    assert [(h["actor"], h["action"]) for h in history] == [("ana", "submit"), ("ana", "cancel")]
    deletes = (site.ask("DELETE", reads[0], t) for t in ("bo-key", "audit-key", *["ana-key"] * 2))
    assert [reply.status_code for reply in deletes] == [404, 403, 204, 404]


def test_a_token_that_may_only_signal_learns_nothing_of_the_run(site):
    site.cluster.add_skill("paying", main_workflow=[{"wait_for": "paid"}])
    run = site.cluster.client.submit(skills=["paying"], inputs={"card": "4111"})
    assert site.ask("POST", f"/runs/{run.id}/signals/paid", "till").json().keys() == {"id", "state"}
    assert site.settled(run.id).to_dict()["history"][-1]["actor"] == "till"


def test_a_signal_opens_no_file_of_anothers(site):
    site.cluster.add_skill("filing", main_workflow=[{"wait_for": "filed"}])
    upload = {"data": {"skills": "report"}, "files": {"file": b"Only Ana's"}}
    file = submitted(site, "ana-key", **upload).to_dict()["inputs"]["file"]
    for token, status in {"bo-key": 422, "ana-key": 200}.items():
        run_id = site.ask("POST", "/runs", token, json={"skills": ["filing"]}).json()["id"]
        sent = site.ask("POST", f"/runs/{run_id}/signals/filed", token, json={"file": file})
        assert sent.status_code == status


def test_tokens_share_no_cached_results(site):
    code = "def run(params, ctx): return {'by': ctx.run_id}"
    site.cluster.add_skill("remembered", code, idempotent=True, cache=3600)
    tokens = ("ana-key", "bo-key", "ana-key")
    ana, bo, again = (submitted(site, t, json={"skills": ["remembered"]}) for t in tokens)
    assert (bo.output["by"], again.output["by"]) == (bo.id, ana.id)


def test_a_bulk_action_must_say_which_runs(site):
    for request in ({}, {"json": {"search": ""}}, {"json": {"all": True}, "params": {"key": "k"}}):
        assert refusal(site.ask("POST", "/runs/delete", "ana-key", **request))[0] == 422
    assert refusal(site.ask("GET", "/runs?labels=a=b", "ana-key"))[0] == 422


def test_events_follow_a_run_to_its_end(site, world):
    world.close_gate("slow")
    run_id = site.ask("POST", "/runs", "bo-key", json={"skills": ["slow"]}).json()["id"]
    path, bearer, ids, runs = f"/runs/{run_id}/events", {"Authorization": "Bearer bo-key"}, [], []
    with httpx.stream(
        "GET", site.url + path, headers=bearer, timeout=PATIENCE_SECONDS, trust_env=False
    ) as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        for field, _, value in (line.partition(": ") for line in stream.iter_lines()):
            ids += [value] if field == "id" else []
            runs += [json.loads(value)] if field == "data" else []
            if runs and runs[-1]["steps"][0]["progress"]:
                world.open_gates()
    assert (runs[-1]["state"], runs[-1]["output"]) == ("succeeded", {"done": True})
    assert site.ask("GET", path, "bo-key", {"Last-Event-ID": ids[-1]}).status_code == 204
    assert [run["state"] for run in site.cluster.client.get(run_id).events()] == ["succeeded"]
