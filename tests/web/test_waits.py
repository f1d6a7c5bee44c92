"""Sleeping runs, signals and undo, from the command line, over HTTP and in the console."""

import pytest
from playwright.sync_api import expect

from tests.cluster import until
from tests.web.site import new_key, refusal, schema

TAKE_BACK = {"use": "post", "with": {"text": "Sorry", "to": "$input.undo_to"}}
POST = {"use": "post", "with": {"text": "Hello", "to": "$input.post_to"}, "undo": TAKE_BACK}
PAID = {"wait_for": "paid", "timeout": "3d", "schema": schema(["cents"], cents="integer")}


@pytest.fixture(scope="module", autouse=True)
def workflows(web_cluster):
    web_cluster.add_skill("sale", main_workflow=[POST, PAID])
    web_cluster.add_skill("checked_sale", main_workflow=[POST, {"use": "slow", "approval": True}])
    web_cluster.add_skill("instalments", main_workflow=[PAID | {"id": id} for id in "ab"])
    web_cluster.add_skill("late_sale", main_workflow=[{"wait_for": "go"}, POST, PAID])
    web_cluster.add_skill("nap", main_workflow=[{"sleep": "$input.long"}, {"use": "double"}])
    web_cluster.add_skill("sales", main_workflow=[{"use": "sale", "for_each": [1, 2]}])
    each = {"use": "checked_sale", "for_each": [1, 2]}
    web_cluster.add_skill("checked_sales", main_workflow=[each])


def asleep(site, skill="sale", **inputs):
    client = site.cluster.client
    run = client.submit(skills=[skill], inputs=inputs)
    until(lambda: client.get(run.id).state == "sleeping")
    return client.get(run.id)


def states(run):
    return {step["id"]: step["state"] for step in run.steps}


def test_a_sleeping_run_says_what_it_waits_for(site, http):
    run = asleep(site)
    [wait] = http.get("/runs?state=sleeping").json()[0]["waiting_for"]
    assert (wait["step"], wait["reason"], wait["signal"]) == ("paid", "signal", "paid")
    assert wait["until"] > run.to_dict()["created_at"] and run.steps[1]["waiting_for"] == wait
    assert f"skillrail signal {run.id} paid" in site.cluster.cli("status", run.id).stdout
    assert "paid waits for the signal paid until" in site.cluster.cli("runs").stdout
    assert "skillrail_steps_sleeping 0" not in http.get("/metrics").text

    follower = site.cluster.start("status", run.id, "--wait")
    until(lambda: "waits for the signal paid" in follower.log.read_text())
    bad = site.cluster.cli_json("signal", run.id, "paid", "--data", "{", exit_code=2)
    assert "--data" in bad["error"]["message"]
    site.cluster.cli_json("signal", run.id, "paid", "--data", '{"cents": 5}', "--key", "k")
    assert follower.popen.wait() == 0


def test_a_signal_over_http(site, http):
    run, key = asleep(site), new_key()
    url = f"/runs/{run.id}/signals"
    assert refusal(http.post(f"{url}/payd", json={"cents": 5})) == (422, "UNKNOWN_SIGNAL")
    assert refusal(http.post(f"{url}/paid", json=[5])) == (422, "INVALID_SIGNAL")
    assert refusal(http.post(f"{url}/paid", content="cents=5")) == (422, "INVALID_INPUT")
    assert http.post(f"{url}/paid", json={"cents": 5}, headers=key).status_code == 200
    assert site.settled(run.id).output == {"received": True, "data": {"cents": 5}}
    assert http.post(f"{url}/paid", json={"cents": 5}, headers=key).status_code == 200
    assert refusal(http.post(f"{url}/paid", json={"cents": 5})) == (409, "WRONG_STATE")


def test_a_token_for_a_signal_can_do_nothing_else(locked_site):
    run = asleep(locked_site)

    def send(token, path="signals/paid", **body):
        return locked_site.ask("POST", f"/runs/{run.id}/{path}", token, json=body)

    assert refusal(send("reader", cents=5)) == (403, "PERMISSION_DENIED")
    assert refusal(send("till", "cancel")) == (404, "RUN_NOT_FOUND")
    assert send("till", cents=5).status_code == 200


def test_a_run_starts_later(site, http):
    order = {"skills": ["double"], "inputs": {"n": 1}}
    made = http.post("/runs", json=order | {"at": "2999-01-31T09:00+01:00"}).json()
    assert made["state"] == "sleeping"
    assert made["waiting_for"][0]["until"] == "2999-01-31T08:00:00.000+00:00"
    never = http.post("/runs", json=order | {"at": "9999-12-31T23:59:59.999999Z"}).json()
    assert "9999-12-31" in http.get(f"/console/runs/{never['id']}").text
    for bad in ({"at": "soon"}, {"delay": -1}, {"delay": True}, {"delay": 1, "at": "2999-01-31"}):
        assert refusal(http.post("/runs", json=order | bad)) == (422, "INVALID_INPUT")
    ended = site.cluster.cli_json("run", "-s", "double", "-i", "n=2", "--delay", "0.2s")
    assert ended["output"] == {"n": 4}
    assert "starts at" in site.cluster.cli("submit", "-s", "slow", "--at", "2999-01-31").stderr


def test_a_call_waits_out_a_short_sleep_and_not_a_long_one(http):
    assert http.post("/skill/nap", json={"long": "0.3s", "n": 1}).json()["result"] == {"n": 2}
    answer = http.post("/skill/nap", json={"long": "1d", "n": 1})
    assert (answer.status_code, answer.json()["state"]) == (202, "sleeping")


def test_cancel_shows_what_it_will_undo_and_can_leave_it(site, http, world):
    run = asleep(site)
    [undo] = site.cluster.cli_json("cancel", run.id, "--dry-run")["to_undo"]
    assert (undo["step"], undo["input"]["text"], undo["sure"]) == ("post", "Sorry", True)
    assert refusal(http.post(f"/runs/{run.id}/cancel?undo=false")) == (422, "INVALID_INPUT")
    assert http.post(f"/runs/{run.id}/cancel", json={"undo": False}).json()["state"] == "cancelled"

    waiting = site.run("checked_sale")
    assert "Not undone" in site.cluster.cli("reject", waiting.id, "--no-undo").stdout
    assert (world.effects[run.id], world.effects[waiting.id]) == (1, 1)


def test_the_dead_letters_that_hold_up_an_undo_have_commands_that_end_it(site, world):
    def settle(run, way):
        [letter] = site.cluster.client.dead_letters(run_id=run.id)
        done = site.cluster.cli(*letter["commands"][way].split()[1:])
        assert done.returncode == 0, done.stderr
        return states(site.settled(run.id))

    client = site.cluster.client
    unsure = site.run("sale", post_to="silent")
    assert client.discard(unsure.id).state == "dead_lettered"
    assert settle(unsure, "not_applied")["post"] == "cancelled"

    stuck = asleep(site, undo_to="nobody")
    assert site.settled(client.cancel(stuck.id).id).state == "dead_lettered"
    assert settle(stuck, "discard")["post"] == "succeeded"
    assert {client.get(run.id).state for run in (unsure, stuck)} == {"cancelled"}


def test_resolve_needs_an_output_or_the_word_that_there_is_none(site, http):
    run = site.run("post", text="Hello", to="silent")
    for body in ({}, {"applied": False, "output": {"sent": "x"}}):
        assert refusal(http.post(f"/runs/{run.id}/resolve", json=body)) == (422, "INVALID_INPUT")
    error = site.cluster.cli_json("resolve", run.id, "--output", "null", exit_code=2)["error"]
    assert "--not-applied" in error["suggestion"]
    http.post(f"/runs/{run.id}/resolve", json={"applied": False})
    assert site.settled(run.id).steps[0]["attempts"] == 2


def test_the_console_sends_a_signal(page, site):
    run = asleep(site)
    page.goto(f"/console/runs/{run.id}")
    expect(page.locator("[data-step=paid]")).to_contain_text("waits for the signal paid until")
    page.get_by_text("Send the signal").click()
    page.get_by_label("cents").fill("five")
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".error")).to_have_text("Enter a number.")
    page.get_by_label("cents").fill("5")
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".facts .badge")).to_have_text("Succeeded")


def go_stale(page, run):
    """Opens the run's page, which then misses every update."""
    page.route(f"**/{run.id}", lambda r: r.fallback() if is_not_a_refresh(r.request) else r.abort())
    page.goto(f"/console/runs/{run.id}")


def is_not_a_refresh(request):
    return request.is_navigation_request() or "text/html" not in request.headers.get("accept", "")


def test_a_signal_from_a_stale_page_does_not_answer_the_next_wait(page, site):
    go_stale(page, run := asleep(site, "instalments"))
    site.cluster.client.signal(run.id, "paid", {"cents": 5})
    until(lambda: states(site.cluster.client.get(run.id))["a"] == "succeeded")
    page.get_by_text("Send the signal").click()
    page.get_by_label("cents").fill("5")
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".refusal")).to_contain_text("This run has changed")


def test_a_cancel_undoes_nothing_that_its_page_did_not_list(page, site, world):
    go_stale(page, run := asleep(site, "late_sale"))
    site.cluster.client.signal(run.id, "go")
    until(lambda: states(site.cluster.client.get(run.id))["paid"] == "sleeping")
    page.get_by_role("button", name="Cancel run").click()
    expect(page.locator(".facts .badge")).to_have_text("Cancelled")
    assert world.effects[run.id] == 1
    page.get_by_text("Still to undo").click()
    page.get_by_role("button", name="Undo them").click()
    until(lambda: world.effects[run.id] == 2)


def test_the_console_shows_what_a_cancel_undoes_and_mends_an_undo(page, site):
    run = asleep(site, "sales", undo_to="nobody")
    page.goto(f"/console/runs/{run.id}")
    expect(page.locator('[data-step="sale[1]"] [data-step="sale[1]/paid"]')).to_be_visible()
    page.get_by_text("Cancel run").click()
    expect(page.locator(".undos li")).to_contain_text(["Sorry", "Sorry"])
    page.get_by_role("button", name="Cancel and undo").click()
    for _ in range(2):
        site.settled(run.id)
        expect(page.locator(".case h2")).to_contain_text("Undo of sale[")
        page.get_by_text("Edit and retry").click()
        page.locator(".case input[value=nobody]").first.fill("team")
        with page.expect_navigation():
            page.get_by_role("button", name="Retry with these inputs").click()
        page.mouse.move(0, 0)
    expect(page.locator(".facts .badge")).to_have_text("Cancelled")
    expect(page.locator('.step.undone[data-step$="/post"]')).to_have_count(2)


def test_steps_inside_items_are_approved_one_by_one(page, site):
    run = site.run("checked_sales")
    assert "--step 'checked_sale[0]/slow'" in site.cluster.cli("status", run.id).stdout
    page.goto(f"/console/runs/{run.id}")
    with page.expect_navigation():
        page.get_by_role("button", name="Approve").first.click()
    assert states(site.settled(run.id))["checked_sale[0]"] == "succeeded"
    page.reload()
    with page.expect_navigation():
        page.get_by_role("button", name="Reject with no undo").click()
    assert states(site.settled(run.id))["checked_sale[1]/post"] == "succeeded"


def test_a_pause_shows_in_the_api_and_the_console(site, http):
    assert http.post("/skills/double/pause").json()["paused"]
    run = asleep(site, "double", n=2)
    assert [one["held"] for one in http.get("/skills/paused").json()] == [1]
    for shown in (http.get(f"/console/runs{path}").text for path in ("", f"/{run.id}")):
        assert "is held while double is paused" in shown and "skillrail resume" not in shown
    workers = http.get("/console/workers").text
    assert "/console/skills/double/resume" in workers and "a pause" in workers
    assert not http.post("/skills/double/resume").json()["paused"]
    assert run.wait(60).output == {"n": 4}
