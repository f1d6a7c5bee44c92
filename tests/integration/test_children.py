"""A pool's children: how they start, what they print, their clock, and when they are replaced."""

import json

import pytest

from skillrail import Refusal
from tests.cluster import PATIENCE_SECONDS, until

SPAWN_BY_DEFAULT = """
from billiard import context
context._default_context._default_context = context._concrete_contexts["spawn"]
"""


def finish(cluster, skill, **inputs):
    return cluster.client.submit(skills=[skill], inputs=inputs).wait(PATIENCE_SECONDS)


def test_children_that_are_spawned_as_on_macos(cluster):
    (site := cluster.folder / "site").mkdir()
    (site / "sitecustomize.py").write_text(SPAWN_BY_DEFAULT)
    code = """
        import psutil, time
        def run(params, ctx):
            print("key", ctx.config["key"])
            time.sleep(params["seconds"])
            return {"command": " ".join(psutil.Process().cmdline())}
    """
    cluster.add_skill("naps", code, timeout=2)
    cluster.configure(skills={"naps": {"config": {"key": "hunter2-key"}}})
    worker = cluster.start_worker("-c", "1", PYTHONPATH=str(site))
    assert finish(cluster, "naps", seconds=600).error["code"] == "TIMEOUT"
    assert "spawn_main" in finish(cluster, "naps", seconds=0).output["command"]
    until(lambda: worker.log.read_text().count("key ***") == 2)
    worker.popen.terminate()
    assert worker.popen.wait(PATIENCE_SECONDS) == 0


def test_no_secret_gets_out_through_prints_logs_errors_or_views(cluster):
    code = """
        import logging, subprocess, sys
        def run(params, ctx):
            for secret in (params["password"], ctx.config["apiKey"]):
                print("printed", secret)
                print("warned", secret, file=sys.stderr)
                subprocess.run(["echo", "echoed", secret])
                logging.warning("logged %s", secret)
                ctx.log(f"noted {secret}")
            raise ValueError(f"refused {params}")
    """
    cluster.add_skill("chatty", code)
    cluster.configure(skills={"chatty": {"config": {"apiKey": "battery staple"}}})
    worker = cluster.start_worker("-c", "1")
    run = finish(cluster, "chatty", password="correct horse", user="ann")
    said = ("printed", "warned", "echoed", "logged")
    until(lambda: all(worker.log.read_text().count(f"{word} ***") == 2 for word in said))
    called = cluster.cli("skills", "call", "chatty", "-i", "password=correct horse")
    views = [run.to_dict(), cluster.client.logs(run.id), cluster.client.dead_letters()]
    shown = worker.log.read_text() + json.dumps(views) + called.stdout + called.stderr
    assert "horse" not in shown and "staple" not in shown
    assert run.to_dict()["inputs"] == {"password": "***", "user": "ann"}


def test_a_secret_input_is_not_shown_by_an_output_a_plan_or_a_refusal(cluster):
    code = "def run(params): return {'dsn': f'db://ann:{params[\"password\"]}@host'}"
    schema = {"type": "object", "properties": {"password": {"type": "string", "maxLength": 20}}}
    cluster.add_skill("dsn", code, idempotent=True, input_schema=schema)
    cluster.start_worker("-c", "1")
    run = finish(cluster, "dsn", password="correct horse")
    assert run.output == {"dsn": "db://ann:correct horse@host"}
    edited = cluster.client.retry(run.id, from_step="dsn", inputs={"password": "other horse"})
    for view in (run.to_dict(), edited.wait(PATIENCE_SECONDS).to_dict()):
        assert view["output"] == view["steps"][0]["result"] == {"dsn": "db://ann:***@host"}
        assert "repeats a secret input" in view["warnings"][0]

    planned = cluster.cli_json("plan", "-s", "dsn", "-i", "password=correct horse")
    assert planned["inputs"] == {"password": "***"}
    with pytest.raises(Refusal, match="too long") as refused:
        finish(cluster, "dsn", password="horse " * 100)
    assert "horse" not in refused.value.message


def test_an_error_and_a_log_that_were_stored_unmasked_are_shown_masked(cluster):
    cluster.add_skill("waits", "def run(): pass")
    run = cluster.client.submit(skills=["waits"], inputs={"password": "correct horse"})
    error = {"code": "REFUSED", "message": "Not with correct horse.", "suggestion": ""}
    cluster.redis.client.hset(f"skillrail:run:{run.id}", "error", json.dumps(error))
    cluster.redis.client.rpush(f"skillrail:run:{run.id}:log", json.dumps({"error": error}))
    for shown in (cluster.client.runs()[0], cluster.client.logs(run.id)[-1]):
        assert shown["error"]["message"] == "Not with ***."


def test_waiting_for_a_turn_is_not_on_the_steps_clock(cluster):
    code = """
        import time
        def run(params, ctx):
            ctx.throttle(ctx.run_id, 1, 1.5)
            ctx.throttle(ctx.run_id, 1, 1.5)
            time.sleep(params["then"])
    """
    cluster.add_skill("paced", code, timeout=1)
    cluster.start_worker("-c", "1")
    assert finish(cluster, "paced", then=0).state == "succeeded"
    assert finish(cluster, "paced", then=600).error["code"] == "TIMEOUT"


@pytest.mark.parametrize(
    "leak",
    [
        "b'x' * 150 * 2**20",
        "[open(os.devnull) for _ in range(80)]",
        "[threading.Thread(target=time.sleep, args=[600], daemon=True).start() for _ in range(40)]",
    ],
    ids=["memory", "files", "threads"],
)
def test_a_child_that_leaks_is_replaced_and_one_that_is_only_warm_is_not(cluster, leak):
    head = "import os, threading, time\nkept = []\ndef run():\n"
    cluster.add_skill(
        "warm", f"{head}  kept or kept.append({leak})\n  return {{'pid': os.getpid()}}"
    )
    cluster.add_skill("leaks", f"{head}  kept.append({leak})\n  return {{'pid': os.getpid()}}")
    cluster.start_worker("-c", "1")
    assert len({finish(cluster, "warm").output["pid"] for _ in range(4)}) == 1
    runs = [cluster.client.submit(skills=["leaks"]) for _ in range(6)]
    assert len({run.wait(PATIENCE_SECONDS).output["pid"] for run in runs}) == 2
