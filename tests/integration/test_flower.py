"""Flower, in a browser, tells the truth about a run."""

import httpx

from tests.cluster import free_port, until
from tests.operations.servers import answers

CHECK = """
import time
from skillrail import SkillError

def run(params, ctx):
    if ctx.attempt == 1:
        time.sleep(600)
    raise SkillError("Out of stock.", code="NO_STOCK")
"""


def test_a_search_for_a_run_finds_each_attempt_under_its_skills_name(cluster, browser):
    cluster.add_skill("take_order", "def run(params): return params")
    cluster.add_skill("check_stock", CHECK, idempotent=True, timeout=1)
    url = f"http://127.0.0.1:{(port := free_port())}"
    cluster.start("flower", "--port", str(port), FLOWER_UNAUTHENTICATED_API="true")
    worker = cluster.start_worker()

    def tasks():
        try:
            return httpx.get(f"{url}/api/tasks", trust_env=False).json()
        except httpx.TransportError:
            return {}

    until(lambda: cluster.client.submit(skills=["take_order"]).wait(60) and tasks())
    inputs = {"card": "4111-1111"}
    run = cluster.client.submit(skills=["take_order", "check_stock"], inputs=inputs).wait(60)
    until(lambda: [task["state"] for task in tasks().values()].count("FAILURE") == 2)

    first, timed_out, refused = (tasks()[line["task"]] for line in cluster.client.logs(run.id))
    assert {task["root_id"] for task in (first, timed_out, refused)} == {first["uuid"]}
    assert (timed_out["parent_id"], refused["parent_id"]) == (first["uuid"], timed_out["uuid"])
    assert "TIMEOUT" in timed_out["exception"]
    assert "4111" not in str(tasks())

    page = browser.new_page()
    page.goto(f"{url}/tasks")
    page.get_by_role("searchbox").fill(run.id)
    rows = page.locator("#tasks-table tbody tr")
    until(lambda: rows.count() == 3 and all(run.id in row for row in rows.all_inner_texts()))
    shown = sorted((row.split()[0], "FAILURE" in row) for row in rows.all_inner_texts())
    assert shown == [("check_stock", True), ("check_stock", True), ("take_order", False)]
    page.goto(f"{url}/task/{refused['uuid']}")
    assert "NO_STOCK: Out of stock." in page.inner_text("body")

    cluster.add_skill("hang", "import time\ndef run(): time.sleep(600)")
    task = f"{cluster.client.submit(skills=['hang']).id}-1"
    until(lambda: tasks().get(task, {}).get("state") == "STARTED")
    worker.kill()
    cluster.start_worker("-c1")
    until(lambda: tasks()[task]["state"] == "FAILURE")
    assert "WORKER_LOST" in tasks()[task]["exception"]


def test_flower_refuses_an_open_address_without_a_login(cluster):
    refused = cluster.cli("flower", "--host", "0.0.0.0")
    assert (refused.returncode, "FLOWER_BASIC_AUTH" in refused.stderr) == (2, True)


def test_flower_asks_for_the_token_when_the_api_does(cluster):
    cluster.configure(api_token="open,sesame", api_tokens={"reports": {"token": "lesser-token"}})
    url = f"http://127.0.0.1:{(port := free_port())}"
    cluster.start("flower", "--port", str(port))
    until(lambda: answers(f"{url}/healthcheck"))
    logins = [None, ("reports", "lesser-token"), ("skillrail", "open,sesame")]
    assert [httpx.get(url, auth=login).status_code for login in logins] == [401, 401, 200]
    assert [httpx.get(f"{url}/metrics", auth=x).status_code for x in logins] == [401, 401, 200]
