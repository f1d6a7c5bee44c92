from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest

from tests.cluster import until
from tests.web.site import Site, new_key, refusal


def test_a_submitted_run_is_the_one_that_the_client_sees(site, http):
    made = http.post("/runs", json={"skills": ["double", "double"], "inputs": {"n": 3}})
    assert made.status_code == 202
    ended = site.settled(made.json()["id"])
    assert ended.output == {"n": 12}
    assert http.get(made.headers["location"]).json() == ended.to_dict()


def test_json_is_read_as_curl_and_powershell_send_it(site, http):
    body = b'{"skills": ["double"], "inputs": {"n": 2}, "request": null}'
    as_form = {"content-type": "application/x-www-form-urlencoded"}
    saved = [body.decode().encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")]
    for content, headers in product(saved, (as_form, {})):
        made = http.post("/runs", content=content, headers=headers)
        assert site.settled(made.json()["id"]).output == {"n": 4}


def test_a_misnamed_field_is_answered_with_the_right_names(http):
    for sent in ({"json": {"skill": "double"}}, {"data": {"skill": "double"}}):
        assert "skills" in http.post("/runs", **sent).json()["error"]["suggestion"]


def test_a_form_in_another_encoding_is_refused_and_not_misread(http):
    as_form = {"content-type": "application/x-www-form-urlencoded"}
    sent = http.post("/skill/post", content=b"text=%CD%F5%B7%BC", headers=as_form)
    assert refusal(sent) == (422, "INVALID_INPUT")


def test_a_key_returns_the_first_run_and_refuses_other_work(http):
    key, order = new_key(), {"skills": ["double"], "inputs": {"n": 1}}
    first, second = (http.post("/runs", json=order, headers=key) for _ in range(2))
    assert first.json()["id"] == second.json()["id"]
    other = http.post("/runs", json=order | {"inputs": {"n": 2}}, headers=key)
    assert refusal(other) == (409, "KEY_REUSED")


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[1]",
        b"\xff\xfe",
        b'{"skills": "double"}',
        b'{"skills": ["double"]}',
        b'{"skills": ["double"], "input": {"n": 1}}',
        b'{"skills": ["double"], "inputs": {"n": NaN}}',
        b'{"skills": ["double"], "inputs": {"n": 1, "m": 1e999}}',
        b'{"request": "\\ud800"}',
        pytest.param(b'{"inputs": ' + b"[" * 100_000, id="deep"),
    ],
)
def test_a_bad_submission_is_explained(http, body):
    assert refusal(http.post("/runs", content=body)) == (422, "INVALID_INPUT")


def test_what_does_not_exist_is_a_404(http):
    assert refusal(http.get("/runs/0000")) == (404, "RUN_NOT_FOUND")
    assert refusal(http.post("/runs/0000/retry")) == (404, "RUN_NOT_FOUND")
    assert refusal(http.post("/skill/nothing", json={})) == (404, "UNKNOWN_SKILL")
    assert refusal(http.get("/nothing")) == (404, "NOT_FOUND")
    assert refusal(http.delete("/runs")) == (405, "METHOD_NOT_ALLOWED")


def test_runs_are_filtered_and_paged(site, http):
    made = [site.run("double", n=n).id for n in range(5)]
    failed = site.run("post", text="hi", to="nobody").id
    seen, link = [], "/runs?skill=double&state=succeeded&limit=2"
    while link:
        page = http.get(link)
        assert 1 <= len(page.json()) <= 2
        seen += [run["id"] for run in page.json()]
        link = page.links.get("next", {}).get("url")
    assert seen[:5] == made[::-1] and len(set(seen)) == len(seen) and failed not in seen
    assert http.get("/runs?state=failed").json()[0]["id"] == failed
    assert refusal(http.get("/runs?state=gone")) == (422, "INVALID_INPUT")


def test_a_skill_call_waits_for_its_result(http):
    answer = http.post("/skill/double", json={"n": 21}).json()
    assert answer["result"] == {"n": 42}
    assert answer["meta"]["version"] == "1.0.0" and answer["meta"]["degraded"] is False
    workflow = http.post("/skill/post-each", json={"all": [{"text": "a"}]}).json()
    assert workflow["result"] == {"items": [{"sent": "a", "to": None}]}
    assert workflow["meta"]["version"] == "1.0.0"


def test_a_skill_call_reports_a_failure_and_hands_over_a_run_that_goes_on(http, world):
    failed = http.post("/skill/post", json={"text": "hi", "to": "nobody"})
    assert refusal(failed) == (422, "NO_SUCH_CHAT")
    assert http.get(failed.headers["location"]).json()["state"] == "failed"
    waiting = http.post("/skill/reviewed", json={"text": "hi"})
    assert (waiting.status_code, waiting.json()["state"]) == (202, "waiting")
    world.close_gate("slow")
    assert http.post("/skill/slow?timeout=0.1").status_code == 202


def test_more_waiting_callers_than_threads_leave_the_server_free(site, http, world):
    callers, key = 50, new_key()  # the pool has 40 threads
    world.close_gate("slow")
    with ThreadPoolExecutor(callers) as pool:
        calls = [pool.submit(http.post, "/skill/slow", headers=key) for _ in range(callers)]
        try:
            until(lambda: site.connections() >= callers)
            assert site.ask("POST", "/skill/double", json={"n": 1}).json()["result"] == {"n": 2}
            assert not any(call.done() for call in calls)
        finally:
            world.open_gates()
    assert [call.result().json()["result"] for call in calls] == [{"done": True}] * callers


def test_a_doubtful_step_is_repeated_only_by_force(site, http, world):
    run = site.run("post", text="hi", to="silent")
    [letter] = http.get("/dead-letters", params={"run_id": run.id}).json()
    assert (letter["step"], letter["reason"]) == ("post", "outcome_unknown")
    assert refusal(http.post(f"/runs/{run.id}/retry")) == (409, "FORCE_REQUIRED")
    assert http.post(f"/runs/{run.id}/retry", json={"force": True}).status_code == 200
    assert site.settled(run.id).state == "succeeded" and world.effects[run.id] == 2


@pytest.mark.parametrize("spelling", ["from", "from_step"])
def test_a_retry_goes_back_to_a_step_with_new_inputs(site, http, spelling):
    run = site.run("double", n=1)
    assert refusal(http.post(f"/runs/{run.id}/retry")) == (409, "WRONG_STATE")
    http.post(f"/runs/{run.id}/retry", json={spelling: "double", "inputs": {"n": 5}})
    assert site.settled(run.id).output == {"n": 10}


def test_resolving_records_the_output_without_another_effect(site, http, world):
    run = site.run("post", text="hi", to="silent")
    path = f"/runs/{run.id}/resolve"
    assert refusal(http.post(path)) == (422, "INVALID_INPUT")
    assert refusal(http.post(path, json={"output": {}})) == (422, "INVALID_OUTPUT")
    assert http.post(path, json={"output": {"sent": "hi"}}).json()["state"] == "succeeded"
    assert world.effects[run.id] == 1


def test_dead_letters_are_paged(site, http):
    made = [site.run("post", text="hi", to="down").id for _ in range(2)]
    first = http.get("/dead-letters?reason=retries_exhausted&limit=1")
    second = http.get(first.links["next"]["url"])
    assert [letter["run_id"] for letter in second.json() + first.json()] == made


def test_approve_reject_and_cancel(site, http, world):
    approved, rejected, cancelled = (site.run("reviewed", text="Ana").id for _ in range(3))
    http.post(f"/runs/{approved}/approve", json={"inputs": {"text": "Bo"}})
    assert site.settled(approved).output["sent"] == "Bo"
    assert refusal(http.post(f"/runs/{approved}/approve")) == (409, "WRONG_STATE")
    assert http.post(f"/runs/{rejected}/reject").json()["state"] == "cancelled"
    assert http.post(f"/runs/{cancelled}/cancel").json()["state"] == "cancelled"
    assert [world.effects[run] for run in (approved, rejected, cancelled)] == [1, 0, 0]


def test_skills_metrics_and_health(site, http):
    site.run("double", n=1)
    listed = http.get("/skills")
    double = next(skill for skill in listed.json() if skill["name"] == "double")
    assert double["input_schema"]["required"] == ["n"]
    assert str(site.cluster.folder) not in listed.text
    metrics = http.get("/metrics")
    assert metrics.headers["content-type"].startswith("text/plain")
    assert "skill_request_total{" in metrics.text
    assert http.get("/healthz").json() == {"status": "ok", "workers": 1}
    assert http.head("/healthz").status_code == 200


def test_an_outage_is_a_503_and_the_server_outlives_it(cluster):
    site = Site(cluster)
    cluster.redis.kill()
    assert refusal(site.ask("GET", "/runs")) == (503, "REDIS_UNAVAILABLE")
    health = site.ask("GET", "/healthz")
    assert health.status_code == 503 and str(cluster.redis.port) not in health.text
    page = site.ask("GET", "/", headers={"accept": "text/html"})
    assert page.status_code == 503 and "<h1>" in page.text
    cluster.redis.start()
    assert site.ask("GET", "/runs").json() == []


@pytest.mark.parametrize(
    ("skill", "to", "status"),
    [("post", "silent", 502), ("halfway", "nobody", 502), ("post", "nobody", 422)],
)
def test_a_call_is_a_4xx_only_if_nothing_took_effect(http, skill, to, status):
    assert refusal(http.post(f"/skill/{skill}", json={"text": "Hi", "to": to}))[0] == status


def test_unused_words_hold_an_effect_back_over_http_and_in_the_console(site, http, world):
    words, inputs = "once I have had a look", {"text": "Good news", "to": "sales"}
    order = {"request": f"Post it {words}", "skills": ["post"], "inputs": inputs}
    before = world.effects.total()
    run = site.settled(http.post("/runs", json=order).json()["id"])
    assert (run.state, run.to_dict()["confirmation"]["unused"]) == ("waiting", [words])
    assert all(part in http.get("/console/approvals").text for part in (words, *inputs.values()))
    told = site.cluster.cli("submit", order["request"], "-s", "post", "-i", "text=Hi").stderr
    assert words in told and "will wait" in told
    assert world.effects.total() == before
    for path, body in (f"/runs/{run.id}/approve", {}), ("/runs", order | {"confirmed": True}):
        assert site.settled(http.post(path, json=body).json()["id"]).state == "succeeded"


def test_a_server_with_no_token_does_not_answer_through_a_proxy(http):
    answer = http.get("/runs", headers={"X-Forwarded-For": "203.0.113.7"})
    assert refusal(answer) == (403, "FOREIGN_HOST")


def test_a_skillrail_that_calls_another_does_not_fall_back_on_an_unknown_outcome(site, world):
    fallback = [{"when": "data", "then": "post"}, {"when": "transient", "then": "post"}]
    site.cluster.add_skill("relay", handler=f"{site.url}/skill/post", fallback=fallback)
    before = world.effects.total()
    assert site.run("relay", text="Hi", to="silent").state == "dead_lettered"
    assert world.effects.total() == before + 1
