import pytest

from skillrail.client import submission
from skillrail.runs.submit import Key
from skillrail.sdk.errors import Refusal
from skillrail.settings import Settings
from skillrail.web.app import create_app
from skillrail.web.auth import SIGN_IN_SECONDS, Caller
from tests.web.site import TOKENS, refusal

ORDER = {"skills": ["double"], "inputs": {"n": 1}}


def test_another_address_needs_a_token():
    with pytest.raises(Refusal, match="open to anyone"):
        create_app(Settings(), "0.0.0.0")
    create_app(Settings(api_token="secret"), "0.0.0.0")


@pytest.mark.parametrize("token", ["", "secret"])
def test_an_empty_or_doubled_token_is_refused(token):
    settings = Settings(api_token="secret", api_tokens={"bot": {"token": token}})
    with pytest.raises(Refusal, match="empty, or is the same"):
        create_app(settings, "127.0.0.1")


def test_a_port_in_use_is_explained(site):
    done = site.cluster.cli("serve", "--port", site.port)
    assert done.returncode == 2 and "PORT_UNAVAILABLE" in done.stderr


@pytest.mark.parametrize("host", ["site.example", "localhost.site.example:80", "127.0.0.1.example"])
def test_a_foreign_host_is_refused(http, host):
    assert refusal(http.get("/runs", headers={"host": host})) == (403, "FOREIGN_HOST")


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "[::1]:8000"])
def test_loopback_has_several_names(http, host):
    assert http.get("/runs", headers={"host": host}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://site.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_cannot_post(http, headers):
    assert refusal(http.post("/runs", json=ORDER, headers=headers)) == (403, "FOREIGN_ORIGIN")


def test_another_site_may_link_but_not_embed(site, http):
    def status(mode):
        headers = {"sec-fetch-site": "cross-site", "sec-fetch-mode": mode}
        return http.get("/", headers=headers).status_code

    assert (status("navigate"), status("no-cors")) == (200, 403)
    assert "frame-ancestors 'none'" in http.get("/").headers["content-security-policy"]
    assert http.post("/runs", json=ORDER, headers={"origin": site.url}).status_code == 202


def test_every_route_but_health_needs_the_token(locked_site):
    paths = locked_site.ask("GET", "/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path != "/healthz"]
    assert len(routes) > 10
    for method, path in [*routes, ("get", "/"), ("post", "/console/new")]:
        for token in (None, "wrong"):
            answer = locked_site.ask(method, path, token)
            assert refusal(answer) == (401, "UNAUTHORIZED")
            assert answer.headers["www-authenticate"] == "Bearer"
    assert locked_site.ask("GET", "/healthz").status_code == 200
    assert locked_site.ask("GET", "/runs", "reader", {"host": "proxy.example"}).status_code == 200


def test_a_run_has_its_tokens_permissions(locked_site):
    def post(token):
        return locked_site.ask("POST", "/skill/post", token, json={"text": "hi"})

    assert refusal(post("reader")) == (403, "PERMISSION_DENIED")
    assert post("poster").status_code == post("admin").status_code == 200


@pytest.mark.parametrize(
    ("action", "skill", "body"),
    [
        ("approve", "reviewed", {}),
        ("reject", "reviewed", {}),
        ("cancel", "reviewed", {}),
        ("retry", "post", {"force": True}),
        ("resolve", "post", {"output": {"sent": "hi"}}),
    ],
)
def test_settling_needs_the_permissions_of_the_runs_steps(locked_site, action, skill, body):
    run = locked_site.run(skill, text="hi", to="silent")
    for path in (f"/runs/{run.id}/{action}", f"/console/runs/{run.id}/{action}"):
        denied = locked_site.ask("POST", path, "reader", data={"step": ""})
        assert refusal(denied) == (403, "PERMISSION_DENIED")
    assert locked_site.settled(run.id).to_dict() == run.to_dict()
    assert locked_site.ask("POST", f"/runs/{run.id}/{action}", "poster", json=body).is_success


@pytest.mark.parametrize("condition", ["$input.post", "$steps.double.n"])
def test_a_step_that_a_run_cannot_take_does_not_keep_its_token_out(locked_site, condition):
    name = f"skipping_{condition[1]}"
    post = {"use": "post", "when": condition, "with": {"text": "hi"}}
    locked_site.cluster.add_skill(name, main_workflow=[{"use": "double", "approval": True}, post])
    order = {"skills": [name], "inputs": {"n": 0}}
    run_id = locked_site.settled(
        locked_site.ask("POST", "/runs", "reader", json=order).json()["id"]
    ).id
    assert locked_site.ask("POST", f"/runs/{run_id}/approve", "reader").is_success
    assert locked_site.settled(run_id).state == "succeeded"


def test_a_key_is_its_callers_own(locked_site):
    def submit(token):
        order, key = {"skills": ["double"], "inputs": {"n": 1}}, {"Idempotency-Key": "night"}
        return locked_site.ask("POST", "/runs", token, key, json=order).json()["id"]

    client = locked_site.cluster.client
    scheduled = submission.submit(client._backend, None, ["double"], {"n": 1}, Key("night")).id
    firsts = [submit(token) for token in TOKENS]
    assert len({scheduled, *firsts}) == len(TOKENS) + 1
    assert firsts == [submit(token) for token in TOKENS]
    assert client.submit(skills=["double"], inputs={"n": 1}, key="night").id == submit("admin")


def test_retrying_all_needs_those_permissions_too(locked_site):
    run = locked_site.run("post", text="hi", to="down")
    denied = locked_site.ask("POST", "/console/dead-letters/retry", "reader")
    assert refusal(denied) == (403, "PERMISSION_DENIED")
    assert locked_site.settled(run.id).to_dict() == run.to_dict()


def test_a_run_with_no_plan_is_settled_only_by_its_submitters_equal(locked_site):
    run = locked_site.ask("POST", "/runs", "poster", json={"request": "Do something"}).json()
    assert run["state"] == "planning"  # no worker takes that queue here
    path = f"/runs/{run['id']}/cancel"
    assert refusal(locked_site.ask("POST", path, "reader")) == (403, "PERMISSION_DENIED")
    assert locked_site.ask("POST", path, "poster").json()["state"] == "cancelled"


def test_the_cookie_stands_for_the_token_under_the_same_checks(locked_site):
    form = {"token": TOKENS["reader"], "next": "//site.example"}
    signed = locked_site.ask("POST", "/console/sign-in", data=form)
    written = signed.headers["set-cookie"]
    assert signed.headers["location"] == "/"
    assert "HttpOnly" in written and "SameSite" in written and TOKENS["reader"] not in written

    def post(**headers):
        headers["cookie"] = written.partition(";")[0]
        return refusal(locked_site.ask("POST", "/skill/post", None, headers, json={"text": "hi"}))

    assert post() == (403, "PERMISSION_DENIED")
    assert post(origin="https://site.example") == (403, "FOREIGN_ORIGIN")
    assert post(host="site.example") == (403, "FOREIGN_HOST")


def test_signing_out_ends_that_cookie_and_no_other(locked_site):
    def sign_in():
        signed = locked_site.ask("POST", "/console/sign-in", data={"token": TOKENS["admin"]})
        return {"cookie": signed.headers["set-cookie"].partition(";")[0]}

    one, other = sign_in(), sign_in()
    assert locked_site.ask("POST", "/console/sign-out", None, one).status_code == 303
    assert refusal(locked_site.ask("GET", "/runs", None, one)) == (401, "UNAUTHORIZED")
    assert locked_site.ask("GET", "/runs", None, other).is_success


def test_a_cookie_lapses_and_cannot_be_stretched_or_moved():
    caller = Caller(b"one", None)
    cookie = caller.cookie(1000)
    assert caller.was_given(cookie, 1000)
    assert not caller.was_given(cookie, 1000 + SIGN_IN_SECONDS)
    assert not caller.was_given(f"9{cookie}", 1000)
    assert not Caller(b"two", None).was_given(cookie, 1000)
