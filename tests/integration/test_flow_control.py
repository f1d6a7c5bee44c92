"""Limits, priorities and pauses, on real workers."""

import json
from itertools import accumulate

import pytest

from skillrail import Client, Refusal
from skillrail.settings import ApiToken
from tests.cluster import PATIENCE_SECONDS, Cluster, until

WORK = """
import json, os, time
from pathlib import Path

def note(ctx, params, change):
    with open(FOLDER / "log", "a") as log:
        print(json.dumps([time.time(), change, params.get("who"), params.get("n")]), file=log)

def run(params, ctx):
    note(ctx, params, 1)
    while params.get("gate") and not (FOLDER / params["gate"]).exists():
        time.sleep(0.01)
    time.sleep(params.get("seconds", 0))
    note(ctx, params, -1)
    return params
"""


class Work:
    """Skills that log when they begin and end, and may wait at a gate between the two."""

    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        (folder / "log").touch()

    def add(self, name, **manifest):
        code = f"from pathlib import Path\nFOLDER = Path({str(self.folder)!r})\n{WORK}"
        self.cluster.add_skill(name, code, **{"idempotent": True} | manifest)

    def submit(self, skill, priority="normal", **inputs):
        return self.cluster.client.submit(skills=skill.split(), inputs=inputs, priority=priority)

    def held(self, skill, priority="normal", **inputs):
        run = self.submit(skill, priority, **inputs)
        until(lambda: self.view(run)["state"] == "sleeping")
        return run

    def view(self, run):
        return self.cluster.client.get(run.id).to_dict()

    def open(self, gate):
        (self.folder / gate).touch()

    def events(self):
        return sorted(map(json.loads, (self.folder / "log").read_text().splitlines()))

    def starts(self):
        return [n for _, change, _, n in self.events() if change > 0]

    def most_at_once(self, who=None):
        return max(accumulate(e[1] for e in self.events() if who in (None, e[2])))


def finish(*runs):
    assert {run.wait(PATIENCE_SECONDS).state for run in runs} == {"succeeded"}


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), lease_seconds=10) as started:
        for _ in range(2):
            started.start_worker("-c2")
        yield started


@pytest.fixture
def work(two_workers, tmp_path):
    return Work(two_workers, tmp_path)


@pytest.fixture
def alone(cluster, tmp_path):
    return Work(cluster, tmp_path)


def test_steps_with_one_key_are_kept_apart_and_hold_no_worker(work):
    work.add("bill", concurrency={"limit": 1, "key": "who"})
    secret = "密钥 " * 5000
    first = work.submit("bill", who=secret, n=0, gate="go")
    until(work.starts)
    others = [work.held("bill", who=secret, n=n) for n in range(1, 7)]
    finish(work.submit("bill", who="another", n=99))

    view = work.view(others[0])
    [wait], [step] = view["waiting_for"], view["steps"]
    assert (wait["reason"], wait["held_by"]) == ("concurrency", "bill, 1 at a time for each who")
    assert step["attempts"] == 0 and "concurrency" in step["blocked_reason"]
    assert "held by the concurrency of bill" in work.cluster.cli("status", view["id"]).stdout
    assert not work.cluster.redis.client.keys("*密钥*")

    work.cluster.client.cancel(others.pop(2).id)
    work.open("go")
    finish(first, *others)
    assert work.starts() == [0, 99, 1, 2, 4, 5, 6]
    assert {run.steps[0]["attempts"] for run in others} == {1}
    assert not work.cluster.redis.client.keys("*limit:concurrency bill*")


def test_items_keep_to_both_limits(work):
    work.add("call", concurrency=2, rate_limit={"limit": 4, "per": "1s", "key": "who"})
    each = {"use": "call", "for_each": list(range(12)), "max_parallel": 12}
    each["with"] = {"n": "$item", "who": "a", "seconds": 0.1}
    work.cluster.add_skill("calls", main_workflow=[each])
    finish(work.submit("calls"))
    starts = [at for at, change, *_ in work.events() if change > 0]
    assert work.most_at_once() <= 2
    # A start is logged a moment after it is let in, and the first has to import the skill.
    assert all(later - first > 0.5 for first, later in zip(starts, starts[4:], strict=False))


def test_a_wide_for_each_takes_turns_in_the_line_of_a_limit(work):
    work.add("narrow", concurrency=1)
    client = work.cluster.client
    each = {"use": "narrow", "for_each": list(range(20)), "max_parallel": 20}
    work.cluster.add_skill("many", main_workflow=[each | {"with": {"n": "item", "gate": "go"}}])
    wide = work.submit("many")
    until(lambda: client.admin.load()[0].held("concurrency", skill="narrow") == 19)
    cancelled = work.submit("many")
    until(lambda: client.admin.load()[0].held("concurrency", skill="narrow") == 39)
    other = work.held("narrow", n="other")
    client.cancel(cancelled.id)
    work.open("go")
    finish(wide, other)
    assert work.starts() == ["item", "item", "other", *["item"] * 18]
    assert not work.cluster.redis.client.keys("*concurrency narrow*")


def test_a_cancelled_step_keeps_its_slot_until_it_has_stopped(work):
    work.add("stubborn", concurrency=1)
    first = work.submit("stubborn", n=0, gate="late")
    until(work.starts)
    second = work.held("stubborn", n=1)
    work.cluster.client.cancel(first.id)
    store = work.cluster.client._backend.store
    until(lambda: len(work.starts()) == 2)
    assert not store.stopping(first.id)
    finish(second)


def test_an_urgent_step_goes_first_in_a_line_and_a_low_one_is_not_starved(work):
    work.add("one", concurrency=1)
    runs = [work.submit("one", n="first", gate="go")]
    until(work.starts)
    for priority in ["low", "normal", *["high"] * 14]:
        runs.append(work.held("one", priority, n=priority))
    work.open("go")
    finish(*runs)
    assert work.starts() == ["first", *["high"] * 10, "low", "normal", *["high"] * 4]


def test_a_paused_skill_waits_at_no_cost_of_an_attempt(work):
    cluster, client = work.cluster, work.cluster.client
    work.add("send_it", concurrency=1, idempotent=False)
    work.add("inner")
    cluster.add_skill("outer", main_workflow=[{"use": "inner"}])
    assert cluster.cli_json("pause", "send-it")["paused"]
    client.pause("outer")
    runs = [work.held("send_it"), work.held("send_it"), work.held("outer")]
    finish(work.submit("inner", n="alone"))

    assert [(one["skill"], one["held"]) for one in client.paused()] == [
        ("outer", 1),
        ("send_it", 2),
    ]
    assert "skillrail resume send_it" in cluster.cli("status", runs[0].id).stdout
    assert "send_it" in cluster.cli("workers").stderr
    assert client.admin.load()[0].is_idle and work.starts() == ["alone"]

    assert not cluster.cli_json("resume", "send_it")["paused"]
    client.resume("outer")
    finish(*runs)
    assert {run.steps[0]["attempts"] for run in runs} == {1} and client.paused() == []


def test_a_pause_needs_a_known_skill_and_over_http_a_permission(work):
    work.add("guarded")
    with pytest.raises(Refusal, match="guardde"):
        work.cluster.client.pause("guardde")
    tokens = {"app": ApiToken(token="a"), "ops": ApiToken(token="b", permissions=["skills.*"])}
    settings = work.cluster.client.settings.model_copy(update={"api_tokens": tokens})
    with pytest.raises(Refusal, match=r"skills\.pause"):
        Client(settings, surface="http", token="app").pause("guarded")
    assert not Client(settings, surface="http", token="ops").resume("guarded")["paused"]


def test_a_dead_workers_slot_is_freed_with_its_lease(alone):
    alone.add("solo", concurrency=1, idempotent=False)
    doomed = alone.cluster.start_worker("-c2")
    first = alone.submit("solo", n=0, gate="never")
    until(alone.starts)
    second = alone.held("solo", n=1)
    doomed.kill()
    alone.cluster.start_worker("-c1")
    finish(second)
    assert first.wait(PATIENCE_SECONDS).state == "dead_lettered"


def test_a_limit_from_the_settings_can_be_lifted_under_a_backlog(alone):
    alone.add("slowed")
    alone.cluster.configure(skills={"slowed": {"concurrency": {"limit": 1}}})
    worker = alone.cluster.start_worker("-c2")
    runs = [alone.submit("slowed", n=0, gate="go")]
    until(alone.starts)
    runs += [alone.held("slowed", n=n, gate="go") for n in (1, 2)]
    worker.kill()
    alone.cluster.configure(skills={})
    alone.cluster.start_worker("-c3")
    until(lambda: len(alone.starts()) == 4)  # all three at once, the first for a second time
    alone.open("go")
    finish(*runs)


def test_neither_a_backlog_nor_a_wide_for_each_holds_up_other_runs(alone):
    alone.add("task")
    each = {"use": "task", "for_each": list(range(100)), "max_parallel": 100}
    alone.cluster.add_skill("wide", main_workflow=[each | {"with": {"n": "item", "gate": "go"}}])
    alone.cluster.start_worker("-c1")
    runs = [alone.submit("wide")]
    until(alone.starts)
    runs += [alone.submit("task", n="other"), alone.submit("task", "low", n="low")]
    runs += [alone.submit("task", n="backlog") for _ in range(30)]
    runs.append(alone.submit("task task task", "high", n="urgent"))
    alone.open("go")
    finish(*runs)
    starts = alone.starts()
    assert starts[:7] == ["item", *["urgent"] * 3, "item", "item", "other"]
    assert starts.index("low") <= 11
    assert "more items: 50 succeeded" in alone.cluster.cli("status", runs[0].id).stdout


@pytest.mark.parametrize(
    ("manifest", "settings", "said"),
    [
        ({"concurrency": {"limit": 1, "key": "custmer"}}, {}, "Did you mean customer"),
        ({}, {"rate_limit": {"limit": 1, "per": 1, "key": "x"}}, "skills.odd.rate_limit has"),
        ({"rate_limit": {"limit": 5}}, {}, "per"),
        ({"concurrency": {"limit": 0}}, {}, "limit"),
        ({"concurrency": 1, "main_workflow": [{"sleep": 1}]}, {}, "not a workflow"),
    ],
)
def test_a_limit_that_cannot_hold_is_an_error(cluster, manifest, settings, said):
    from skillrail.catalog.checks.check import quick_check

    code = None if "main_workflow" in manifest else "def run(params): return {}"
    cluster.add_skill("odd", code, input_schema={"properties": {"customer": {}}}, **manifest)
    cluster.configure(skills={"odd": settings})
    [error] = [p for p in quick_check(cluster.client.admin.catalog) if p.severity == "error"]
    assert said in error.message
