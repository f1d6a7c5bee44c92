"""Drives the Lua scripts in seeded random orders, as workers and people might, on random graphs.

No skill runs here. The model plays every worker itself, stale ones included, and checks the promise
after each move. MODEL_SEEDS=60:2000 tries more runs.
"""

import os
from collections import Counter
from datetime import date

import pytest

from skillrail import SkillError
from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.plan import Plan, RunRequest
from skillrail.engine.transition import StepResult
from skillrail.runs.attempt import Attempt
from skillrail.runs.submit import submit
from skillrail.settings import Settings
from skillrail.store.messages import Message
from skillrail.store.store import Store
from tests.cluster import RedisServer
from tests.engine_model import RUN, Model


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"), appendonly="no")
    yield server
    server.kill()


def test_no_order_of_events_breaks_the_promise(redis, tmp_path):
    reached = Counter()
    for seed in range(*map(int, os.environ.get("MODEL_SEEDS", "60").split(":"))):
        model = Model(redis.url, tmp_path, seed)
        try:
            model.play(80)
            model.finish()
        except Exception as error:
            states = {id: str(step.state) for id, step in model.run.steps.items()}
            error.add_note("\n".join([f"Seed {seed}: {states}", *model.moves[-25:]]))
            raise
        reached.update(model.reached)
    rare = {"inner undone", "inner waiting", "undo dead_lettered", "item ending", "reconcile"}
    rare.add("concurrency")
    assert rare <= reached.keys(), "the runs no longer get far enough"


@pytest.fixture
def side_by_side(redis, tmp_path):
    """Attempts at a and b, both claimed before either ends. Step c needs both."""
    redis.client.flushall()
    store = Store(Settings(redis_url=redis.url, home=tmp_path), redis.url)
    needs = {"a": [], "b": [], "c": ["a", "b"]}
    nodes = [Node(id=id, choices=[Contract(name=id, version="1")], needs=needs[id]) for id in needs]
    plan = Plan(skills=[], root=Workflow(nodes=nodes))
    submit(store, RUN, RunRequest(today=date(2026, 1, 1)), plan, None)
    return store, *(Attempt.claim(store, Message(RUN, id, id, "1"), "t", "w") for id in "ab")


def test_a_commit_that_missed_another_decides_again(side_by_side, redis):
    store, a, b = side_by_side
    assert b.commit(StepResult({})) and a.commit(StepResult({}))
    states = {id: step.state for id, step in store.run(RUN).steps.items()}
    assert states == {"a": "succeeded", "b": "succeeded", "c": "queued"}
    assert redis.client.llen("skillrail:celery:default") == 3


def test_a_run_fails_only_once_its_other_steps_have_ended(side_by_side):
    store, a, b = side_by_side
    a.fail(Failure(Kind.BUSINESS, SkillError("No stock."), False))
    assert store.state(RUN) == "running"
    b.commit(StepResult({}))
    assert (store.state(RUN), store.run(RUN).error["message"]) == ("failed", "No stock.")
