"""Lost values, damaged records and a failing file store harm only what they must."""

import shutil

import pytest

from skillrail import Unavailable
from tests.cluster import PATIENCE_SECONDS, until
from tests.web.site import Site

LARGE = "def run(params, ctx): return {'text': ctx.run_id * 4000}"
SILENT = """
from skillrail import TransientError

def run(params, ctx):
    if ctx.attempt == 1:
        applied, pause = params.get("applied"), params.get("pause")
        raise TransientError("No answer.", applied=applied, retry_after=pause)
    return {"size": len(params["text"])}
"""
BREAKING = """
import pathlib

def run(params, ctx):
    store = pathlib.Path(params["store"])
    store.rename(store.with_name("away"))
    store.touch()
    return RESULT
"""


@pytest.fixture(scope="module")
def cluster(shared_cluster):
    shared_cluster.add_skill("large", LARGE, idempotent=True)
    shared_cluster.add_skill("silent", SILENT)
    return shared_cluster


@pytest.fixture(scope="module")
def site(cluster):
    return Site(cluster)


def dead_letter(cluster, **inputs):
    run = cluster.client.submit(skills=["large", "silent"], inputs=inputs).wait(PATIENCE_SECONDS)
    assert run.state == "dead_lettered"
    return run


def stored_file(cluster, run, field):
    sha256 = cluster.redis.client.hget(f"skillrail:run:{run.id}", field).removeprefix("@")
    return cluster.folder / "home" / "files" / sha256[:2] / sha256


def assert_all_can_be_shown(cluster, site, run):
    for path in ("/", "/runs", "/dead-letters", "/console/dead-letters", "/console/approvals"):
        assert site.ask("GET", path).status_code == 200, path
    for path in (f"/runs/{run.id}", f"/console/runs/{run.id}"):
        assert site.ask("GET", path).status_code in (200, 404), path
    assert cluster.cli("dlq", "list").returncode == 0
    assert "Traceback" not in cluster.cli("status", run.id).stderr


@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_text("{")])
def test_a_lost_output_is_told_and_can_be_made_again(cluster, site, harm):
    run = dead_letter(cluster)
    harm(file := stored_file(cluster, run, "output:large"))
    assert_all_can_be_shown(cluster, site, run)
    assert "from_step='large'" in cluster.new_client().get(run.id).to_dict()["warnings"][0]
    with pytest.raises(Unavailable, match="step large"):
        cluster.new_client().retry(run.id, force=True)
    file.unlink(missing_ok=True)
    order = {"from": "large", "force": True}
    assert site.ask("POST", f"/runs/{run.id}/retry", json=order).is_success
    assert run.wait(PATIENCE_SECONDS).output == {"size": 64_000}


@pytest.mark.parametrize(
    "command",
    [
        "HSET RUN plan {",
        "HSET RUN ask @0000000000000000000000000000000000000000000000000000000000000000",
        "HSET RUN error {",
        "HDEL RUN created",
        "HSET RUN:steps silent {",
        "DEL RUN:steps",
        "RPUSH RUN:log {",
    ],
)
def test_a_damaged_record_breaks_no_page_and_can_be_cancelled(cluster, site, command):
    run = dead_letter(cluster)
    words = command.replace("RUN", f"skillrail:run:{run.id}").split()
    cluster.redis.client.execute_command(*words)
    assert_all_can_be_shown(cluster, site, run)
    assert site.ask("POST", f"/runs/{run.id}/cancel").json()["state"] == "cancelled"


def test_a_step_whose_record_is_lost_becomes_a_dead_letter_and_holds_up_no_other(cluster, site):
    def retrying(pause):
        inputs = {"text": "", "applied": False, "pause": pause}
        return cluster.client.submit(skills=["silent"], inputs=inputs)

    lost = retrying(3600)
    until(lambda: cluster.client.get(lost.id).steps[0]["state"] == "retrying")
    cluster.redis.client.delete(f"skillrail:run:{lost.id}:steps")
    cluster.redis.client.zadd("skillrail:timers", {f"{lost.id} silent": 0, "gone silent": 0})
    assert retrying(0.1).wait(PATIENCE_SECONDS).state == "succeeded"
    assert lost.wait(PATIENCE_SECONDS).error["code"] == "RUN_DAMAGED"
    assert_all_can_be_shown(cluster, site, lost)
    assert cluster.cli_json("retry", lost.id, exit_code=2)["error"]["code"] == "FORCE_REQUIRED"
    assert cluster.client.retry(lost.id, force=True).state != "dead_lettered"


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("output", "{'text': 'a' * 40_000}"),
        ("checkpoint", "{'size': len(ctx.checkpoint('sent', lambda: 'b' * 40_000))}"),
        ("file", "{'receipt': ctx.save('receipt.txt', 'c')}"),
    ],
)
def test_an_effect_waits_for_a_failing_file_store(cluster, name, result):
    (store := cluster.folder / "home" / "files").mkdir(exist_ok=True)
    cluster.add_skill(f"breaking_{name}", BREAKING.replace("RESULT", result))
    run = cluster.client.submit(skills=[f"breaking_{name}"], inputs={"store": str(store)})
    try:
        progress = until(lambda: cluster.client.get(run.id).steps[0]["progress"])
    finally:
        store.unlink()
        shutil.copytree(store.with_name("away"), store, dirs_exist_ok=True)
        shutil.rmtree(store.with_name("away"))
    assert "file store" in progress["label"]
    assert (run.wait(PATIENCE_SECONDS).state, run.steps[0]["attempts"]) == ("succeeded", 1)
