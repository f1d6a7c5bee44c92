"""What an earlier release stored must open and go on. Never write its JSON files again."""

import json
from pathlib import Path

from skillrail import Client
from skillrail.settings import ApiToken

POST = """
from skillrail import SkillError, TransientError

def run(params, ctx):
    key = ctx.checkpoint("key", lambda: ctx.idempotency_key)
    assert key == ctx.idempotency_key
    if ctx.attempt == 1 and params["how"] != "a" and params["how"] != "b":
        raise {"silent": TransientError, "refused": SkillError}[params["how"]](key)
    return {"how": params["how"], "key": key}
"""


def add_skills(cluster):
    cluster.add_skill("post", POST, input_schema={"properties": {"how": {"type": "string"}}})
    step = {"use": "post", "for_each": "$input.hows", "with": {"how": "$item"}}
    cluster.add_skill("each", main_workflow=[step | {"approval": "$input.review"}])


def restore(redis, file):
    writers = {
        "string": redis.set,
        "hash": lambda key, fields: redis.hset(key, mapping=fields),
        "list": lambda key, items: redis.rpush(key, *items),
        "zset": redis.zadd,
    }
    for key, typed in json.loads(file.read_text()).items():
        [(kind, value)] = typed.items()
        writers[kind](key, value)


def test_runs_stored_in_format_1_open_and_go_on(cluster):
    add_skills(cluster)
    cluster.configure(retention_days=1e6)
    restore(cluster.redis.client, Path(__file__).with_name("format_1.json"))
    client = cluster.client
    runs = {run["request"]: client.get(run["id"]) for run in client.runs()}
    assert {name: run.state for name, run in runs.items()} == {name: name for name in runs}
    assert [item["how"] for item in runs["succeeded"].output["items"]] == ["a", "b"]
    settings = client.settings.model_copy(
        update={"api_tokens": {"other": ApiToken(token="t", permissions=["*"])}}
    )
    for caller in (client, Client(settings, token="other")):
        again = caller.submit("queued", skills=["each"], inputs={"hows": ["a"]}, key="queued")
        assert again.id == runs["queued"].id
    [letter] = client.dead_letters()
    assert (letter["input"]["how"], letter["checkpoints"]) == ("silent", {"key": "done"})

    cluster.start_worker()
    client.retry(runs["failed"].id)
    client.retry(letter["run_id"], force=True)
    client.approve(runs["waiting"].id)
    assert [run.wait(60).state for run in runs.values()] == ["succeeded"] * 5
    # The step still has the idempotency key that it had then.
    assert runs["dead_lettered"].output["items"][0]["key"] == letter["error"]["message"]


NAP = """
import time
from skillrail import TransientError

def run(params, ctx):
    if ctx.attempt == 1 and params["how"] == "slow":
        time.sleep(600)
    if ctx.attempt == 1 and params["how"] == "busy":
        raise TransientError("Busy.", retry_after=60)
    return {"how": params["how"], "attempt": ctx.attempt}
"""


def add_slow_skills(cluster):
    cluster.add_skill("nap", NAP, idempotent=True, input_schema={"properties": {"how": {}}})
    step = {"use": "nap", "for_each": "$input.hows", "with": {"how": "$item"}, "max_parallel": 2}
    cluster.add_skill(
        "batch", main_workflow=[step], input_schema={"properties": {"hows": {"type": "array"}}}
    )
    cluster.add_skill("pair", main_workflow=[{"use": "nap"}, {"use": "nap", "with": {"how": "b"}}])


def test_steps_that_were_running_or_retrying_in_format_1_go_on(cluster):
    add_slow_skills(cluster)
    cluster.configure(retention_days=1e6, lease_seconds=1)
    redis = cluster.redis.client
    restore(redis, Path(__file__).with_name("format_1_under_way.json"))
    redis.zadd("skillrail:timers", dict.fromkeys(redis.zrange("skillrail:timers", 0, -1), 1))
    runs = {run["request"]: cluster.client.get(run["id"]) for run in cluster.client.runs()}
    assert redis.get("skillrail:format") == "1", "reading must not lock older workers out"
    cluster.start_worker("-c", "2")
    assert [item["attempt"] for item in runs["items"].wait(60).output["items"]] == [1, 2, 2, 1, 1]
    assert runs["chain"].wait(60).output == {"how": "b", "attempt": 1}
    assert redis.get("skillrail:format") == "3"


def test_runs_stored_in_format_2_go_on_from_every_state(cluster):
    add_skills(cluster)
    add_slow_skills(cluster)
    cluster.configure(retention_days=1e6, lease_seconds=1, skills={"nap": {"concurrency": 1}})
    redis, client = cluster.redis.client, cluster.client
    restore(redis, Path(__file__).with_name("format_2.json"))
    runs = {run["request"]: client.get(run["id"]) for run in client.runs()}
    redis.zadd("skillrail:timers", dict.fromkeys(redis.zrange("skillrail:timers", 0, -1), 1))
    redis.zadd("skillrail:sleepers", {f"{runs['later'].id} nap": 1}, xx=True)
    redis.rpop("skillrail:celery:default")  # one of its messages is lost, too
    assert [step["state"] for step in runs["items"].steps].count("queued") == 4
    assert redis.get("skillrail:format") == "2", "reading must not lock older workers out"

    cluster.start_worker("-c", "2")
    client.retry(runs["dead_lettered"].id, force=True)
    client.approve(runs["waiting"].id)
    client.signal(runs["sleeping"].id, "paid")
    undone = client.cancel(runs.pop("to undo").id).wait(60)
    assert (undone.state, undone.steps[0]["state"]) == ("cancelled", "undone")
    assert {name: run.wait(60).state for name, run in runs.items()} == dict.fromkeys(
        runs, "succeeded"
    )
    assert [item["attempt"] for item in runs["items"].output["items"]] == [2, 1, 1, 1, 1]
    assert redis.get("skillrail:format") == "3"
