"""Drives the Lua scripts in random orders, as workers and people might, and checks the promise.

No skill runs here. The machine plays every worker itself, stale ones included.
"""

import itertools
import json
from collections import Counter
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from skillrail import DataError, Refusal, SkillError, TransientError
from skillrail.catalog.workflow.contract import Contract, Fallback, Node, Workflow
from skillrail.engine.failures import Failure, Kind, worker_lost
from skillrail.engine.plan import Plan, RunRequest
from skillrail.engine.transition import StepResult, StepTarget, Transition
from skillrail.runs import control
from skillrail.runs.attempt import Attempt
from skillrail.runs.retry.retry import RetryRequest, retry
from skillrail.runs.submit import Key, submit
from skillrail.settings import Settings
from skillrail.store.messages import Message
from skillrail.store.store import Store
from skillrail_worker.execution.task import gather_items
from tests.cluster import RedisServer

RUN = "run1"
FAILURES = [
    Failure(Kind.TRANSIENT, TransientError("x"), True),
    Failure(Kind.TRANSIENT, TransientError("x", applied=False), False),
    Failure(Kind.DATA, DataError("x"), False),
    Failure(Kind.BUSINESS, SkillError("x"), False),
    Failure(Kind.DEFECT, SkillError("x"), True),
]
SPARE = Fallback(when="data", then=Contract(name="spare", version="1", idempotent=True))
steps = st.fixed_dictionaries(
    {
        "idempotent": st.sampled_from([True, "keyed", False]),
        "fallbacks": st.sampled_from([[], [SPARE]]),
        "for_each": st.sampled_from([None, None, [1, 2, 3]]),
        "approval": st.sampled_from([None, None, True]),
    }
)
some = st.integers(0, 50)
prefixes = itertools.count()


class Transitions(RuleBasedStateMachine):
    def __init__(self, url, home):
        super().__init__()
        self.prefix = f"case{next(prefixes)}"
        settings = Settings(redis_url=url, key_prefix=self.prefix, home=home, lease_seconds=600)
        self.store = Store(settings, url)
        self.redis = self.store.connection.redis
        self.messages, self.attempts = [], []
        #: Steps with an attempt that was not idempotent and is not known to have done nothing.
        self.in_doubt = set()
        #: The token of each step's newest attempt, and the commits since it was last set back.
        self.newest, self.commits = {}, Counter()
        call = self.store._call

        def call_twice(script, *how, **args):
            first = call(script, *how, **args)
            if script not in ("wake", "resend"):  # which only count what they did
                assert call(script, *how, **args) == first, (
                    f"a replay of {script} gave another answer"
                )
            return first

        self.store._call = call_twice

    @property
    def run(self):
        return self.store.run(RUN)

    def key(self, name):
        return f"{self.prefix}:{name}"

    @initialize(planned=st.lists(steps, min_size=1, max_size=3))
    def submit(self, planned):
        nodes = []
        for number, step in enumerate(planned):
            own = {name: step[name] for name in ("idempotent", "fallbacks")}
            choice = Contract(name=f"s{number}", version="1", max_retries=1, **own)
            how = {name: step[name] for name in ("for_each", "approval")}
            nodes.append(Node(id=choice.name, choices=[choice], max_parallel=2, **how))
        plan = Plan(skills=[], root=Workflow(nodes=nodes))
        submit(self.store, RUN, RunRequest(today=date(2026, 1, 1)), plan, Key("key"))

    def collect_messages(self):
        while written := self.redis.rpop(self.key("celery:default")):
            self.messages.append(Message(*json.loads(json.loads(written)["body"])[0]))

    @rule(back=st.sampled_from([1, 1, 1, 2, 3, 7]))
    def deliver(self, back):
        """Messages are kept, so any may be delivered again, however old."""
        self.collect_messages()
        self.claim(self.messages[-min(back, len(self.messages))])

    def claim(self, message):
        if not (attempt := Attempt.claim(self.store, message, "task", "worker")):
            return
        step = attempt.step
        self.newest[step.id] = attempt.lease.token
        if step.gathering:
            assert attempt.commit(gather_items(attempt))
        elif attempt.run.ready(step.id).needs_approval and not step.parent and not step.approved:
            attempt.suspend()
        elif attempt.is_fan_out:
            attempt.fan_out(3)
        else:
            assert step.id not in self.in_doubt, "a side effect may be repeated unasked"
            if step.idempotent is False:
                self.in_doubt.add(step.id)
            self.attempts.append(attempt)

    @precondition(lambda self: self.attempts)
    @rule(which=some)
    def commit(self, which):
        attempt = self.attempts.pop(which % len(self.attempts))
        if attempt.commit(StepResult({"by": attempt.lease.token})):
            assert self.newest[attempt.step.id] == attempt.lease.token, "a stale attempt committed"
            self.commits[attempt.step.id] += 1
            assert self.commits[attempt.step.id] == 1
            assert self.run.result_of(attempt.step.id) == {"by": attempt.lease.token}

    @precondition(lambda self: self.attempts)
    @rule(which=some, failure=st.sampled_from(FAILURES))
    def fail(self, which, failure):
        attempt = self.attempts.pop(which % len(self.attempts))
        if attempt.fail(failure):
            assert self.newest[attempt.step.id] == attempt.lease.token, (
                "a stale attempt failed the step"
            )
            if not failure.may_have_applied:
                self.in_doubt.discard(attempt.step.id)

    @precondition(lambda self: self.attempts)
    @rule(which=some, renewed=st.booleans())
    def let_a_lease_run_out(self, which, renewed):
        """The attempt stays among the live ones: its worker may only be slow."""
        held = self.attempts[which % len(self.attempts)]
        self.redis.zadd(self.key("leases"), {f"{RUN} {held.step.id}": 1}, xx=True)
        if attempt := Attempt.abandoned(self.store, held.lease):
            was_running = attempt.step.state == "running"
            if renewed:
                self.store.renew([held.lease])
            expired = attempt.fail(worker_lost("silence"), only_if_expired=True)
            assert not was_running or bool(expired) != renewed

    @rule()
    def fire_timers(self):
        for ref in self.redis.zrange(self.key("timers"), 0, -1):
            self.redis.zadd(self.key("timers"), {ref: 1})
        self.store.wake()

    @rule(force=st.booleans(), from_start=st.booleans(), one_item=st.booleans())
    def retry(self, force, from_start, one_item):
        before = self.run
        stopped = [s.id for s in before.steps.values() if s.parent and s.state == "dead_lettered"]
        only = stopped[0] if one_item and stopped else None
        with suppress(Refusal):
            retry(
                self.store,
                before,
                RetryRequest(["*"], "s0" if from_start else None, only, force=force),
            )
            for step in self.run.steps.values():
                was = before.steps.get(step.id)
                if was and was.state != step.state and step.state in ("pending", "queued"):
                    self.commits[step.id], self.newest[step.id] = 0, None
                    if force:
                        self.in_doubt.discard(step.id)

    @rule(action=st.sampled_from(["resolve", "approve", "approve", "cancel", "discard", "reject"]))
    def intervene(self, action):
        run = self.run
        with suppress(Refusal):
            if action == "resolve":
                dead = control.steps_in(run, "dead_lettered")
                control.resolve(self.store, run, {}, dead[0].id if dead else None)
                self.newest[dead[0].id] = None
            elif action == "approve":
                control.approve(self.store, run, {}, control.pick_step(run, "waiting", None))
            else:
                getattr(control, action)(self.store, run)

    @invariant()
    def the_indexes_match_the_record(self):
        run = self.run
        fanned_out = {step.parent for step in run.steps.values()}
        for index, state in [
            ("leases", "running"),
            ("timers", "retrying"),
            ("dead", "dead_lettered"),
            ("queued:default", "queued"),
        ]:
            listed = {ref.decode().split()[1] for ref in self.redis.zrange(self.key(index), 0, -1)}
            expected = {step.id for step in run.steps.values() if step.state == state}
            assert listed == expected - (
                fanned_out if state in ("running", "dead_lettered") else set()
            )
        assert self.redis.keys(self.key("index:*:\\*")) == [
            self.key(f"index:{run.state}:*").encode()
        ]
        has_ended = run.state in ("succeeded", "failed", "cancelled")
        assert self.redis.zcard(self.key("finished")) == has_ended

    @invariant()
    def a_run_is_never_stuck(self):
        run = self.run
        live = [
            s
            for s in run.steps.values()
            if s.state in ("queued", "retrying") or (s.state == "running" and s.token)
        ]
        assert bool(live) != run.state.is_at_rest
        assert len(live) <= 2
        if run.state == "dead_lettered":
            assert self.redis.zcard(self.key("dead"))
        if run.state == "succeeded":
            assert all(run.steps[step.id].state == "succeeded" for step in run.plan.root.steps())


@pytest.fixture
def redis(tmp_path):
    server = RedisServer(tmp_path, appendonly="no")
    yield server
    server.kill()


@pytest.fixture
def side_by_side(redis, tmp_path):
    """Attempts at a and b, both claimed before either ends. Step c needs both."""
    store = Store(Settings(redis_url=redis.url, home=tmp_path), redis.url)
    nodes = [Node(id=name, choices=[Contract(name=name, version="1")]) for name in "abc"]
    both = tuple(StepTarget.of(node.id, node.choices[0]) for node in nodes[:2])
    first = Transition(both, plan=Plan(skills=[], root=Workflow(nodes=nodes)))
    store.submit(RUN, RunRequest(today=date(2026, 1, 1)), first, None)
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


def test_no_order_of_events_breaks_the_promise(redis, tmp_path):
    run_state_machine_as_test(
        lambda: Transitions(redis.url, tmp_path),
        settings=settings(
            max_examples=150,
            stateful_step_count=60,
            derandomize=True,
            database=None,
            phases=[Phase.generate],  # shrinking against a server takes minutes
            report_multiple_bugs=False,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
