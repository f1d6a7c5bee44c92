"""Plays every worker and person of a random run, and checks the promise after each move."""

import json
import random
from collections import Counter
from contextlib import suppress
from datetime import date

from skillrail import DataError, Refusal, SkillError, TransientError
from skillrail.engine import ids
from skillrail.engine.failures import Failure, Kind, worker_lost
from skillrail.engine.plan import Plan, RunRequest
from skillrail.engine.transition import StepResult
from skillrail.engine.waits import Wait
from skillrail.runs import control
from skillrail.runs.attempt import Attempt
from skillrail.runs.retry.retry import RetryRequest, retry
from skillrail.runs.signals import send_signal
from skillrail.runs.submit import Key, submit
from skillrail.runs.undo import outstanding
from skillrail.settings import Settings
from skillrail.store.limits import Admission, Limit, Limits
from skillrail.store.messages import Message
from skillrail.store.store import Store
from skillrail_worker.execution.task import gather_items
from tests.random_workflows import HOUR, random_workflow

RUN = "run1"
FAILURES = [
    Failure(Kind.TRANSIENT, TransientError("x"), True),
    Failure(Kind.TRANSIENT, TransientError("x", applied=False), False),
    Failure(Kind.DATA, DataError("x"), False),
    Failure(Kind.BUSINESS, SkillError("x"), False),
    Failure(Kind.DEFECT, SkillError("x"), True),
]
NOT_APPLIED = Failure(Kind.DID_NOT_APPLY, TransientError("x", applied=False), False)
ENDED = ("succeeded", "failed", "cancelled")


class Model:
    def __init__(self, url, home, seed):
        self.prefix, self.dice = f"case{seed}", random.Random(seed)
        settings = Settings(redis_url=url, key_prefix=self.prefix, home=home, lease_seconds=600)
        self.store = Store(settings, url)
        self.redis = self.store.connection.redis
        self.fresh, self.delivered, self.attempts, self.moves = [], [], [], []
        #: Steps with an attempt that was not idempotent and is not known to have done nothing.
        self.in_doubt = set()
        #: The token of each step's newest attempt, and the commits since it was last set back.
        self.newest, self.commits = {}, Counter()
        #: By step, the effects that are known to have taken place and have not been undone.
        self.standing = Counter()
        #: The processes that are frozen, and by step those that were given up for lost.
        self.frozen, self.lost = set(), {}
        self.sent, self.received = set(), []
        self.reached = set()
        call = self.store._call

        def call_twice(script, *how, **args):
            first = call(script, *how, **args)
            if script not in (
                "wake",
                "read/run",
                "read/counts",
                "review_limits",
            ):  # `wake` counts what it did
                assert call(script, *how, **args) == first, f"a replay of {script} differs"
            return first

        self.store._call, self.store.limits = call_twice, Limits(call_twice)
        #: Every skill of the run shares it.
        self.limit = [None, 1, 2][seed % 3]
        request = RunRequest(today=date(2026, 1, 1), delay=self.dice.choice([None] * 7 + [HOUR]))
        plan = Plan(skills=[], root=random_workflow(self.dice))
        submit(self.store, RUN, request, plan, Key("key"))
        self.run = self.store.run(RUN)

    def key(self, name):
        return f"{self.prefix}:{name}"

    def play(self, moves):
        weights = {
            self.deliver: 12,
            self.commit: 7,
            self.fail: 4,
            self.snooze: 0.5,
            self.let_a_lease_run_out: 1.5,
            self.witness: 1,
            self.deliver_again: 1,
            self.fire_a_timer: 3,
            self.signal: 1,
            self.approve: 1,
            self.resolve: 1,
            self.retry: 1,
            self.end: 0.3,
        }
        weights = {move: n * self.dice.choice([0.4, 1, 2]) for move, n in weights.items()}
        for _ in range(moves):
            self.collect_messages()
            if self.run.state == "succeeded" and self.dice.random() < 0.5:
                return
            idle = self.idle_moves()
            open_moves = [move for move in weights if move not in idle]
            self.make(*self.dice.choices(open_moves, [weights[move] for move in open_moves]))

    def idle_moves(self):
        steps = self.run.steps.values()
        needs = {
            self.deliver: self.fresh,
            self.approve: any(step.state == "waiting" for step in steps),
            self.resolve: any(step.state == "dead_lettered" for step in steps),
            self.witness: any(step.unproven for step in steps),
            self.fire_a_timer: any(step.due_at for step in steps),
        }
        needs |= dict.fromkeys(
            [self.commit, self.fail, self.snooze, self.let_a_lease_run_out], self.attempts
        )
        return {move for move, has_work in needs.items() if not has_work}

    def finish(self):
        """Whatever has happened, workers and a willing person can bring the run to success."""
        for _ in range(1000):
            self.collect_messages()
            if self.run.state == "succeeded":
                return
            if self.attempts or self.fresh:
                self.make(self.commit if self.attempts else self.deliver)
            elif self.run.state == "waiting":
                self.make(self.approve)
            elif self.run.state.is_at_rest:
                self.make(self.force)
            else:
                self.make(self.fire_a_timer)
        raise AssertionError("the run never ends")

    def make(self, move):
        self.moves.append(move.__name__)
        before = self.run
        with suppress(Refusal):
            move()
        self.store.limits.review()
        self.run = self.store.run(RUN)
        self.moves[-1] += f" -> {self.run.state}"
        for step in self.run.steps.values():
            kind = "undo" if step.undoes else "inner" if ids.item_around(step.id) else "step"
            self.reached |= {f"{kind} {step.state}", step.waits_for, step.ending and "item ending"}
        self.check_indexes()
        self.check_state()
        self.check_undo(before)

    # What workers do.

    def collect_messages(self):
        while written := self.redis.rpop(self.key("celery:default")):
            self.fresh.append(Message(*json.loads(json.loads(written)["body"])[0]))

    def take(self, among):
        return among.pop(self.dice.randrange(len(among))) if among else None

    def deliver(self):
        self.collect_messages()
        if message := self.take(self.fresh):
            self.delivered.append(message)
            self.claim(message)

    def deliver_again(self):
        if self.delivered:
            self.claim(self.dice.choice(self.delivered))

    def claim(self, message):
        process = f"host {len(self.moves)} 0" if message.skill.endswith("_reconciles") else None
        if not (attempt := Attempt.claim(self.store, message, "task", "worker", process)):
            return
        step, node = attempt.step, attempt.node
        self.moves[-1] += f" {step.id}"
        self.newest[step.id], attempt.process = attempt.lease.token, process
        if step.undoes:
            assert self.standing[step.undoes], "a step that did not apply is undone"
        elif not step.parent:
            self.check_needs(step)
        if step.reconciling:
            self.attempts.append(attempt)
        elif step.gathering:
            assert attempt.commit(gather_items(attempt))
        elif attempt.needs_approval:
            attempt.suspend(Wait("approval", node.approval_timeout))
        elif attempt.is_fan_out:
            attempt.fan_out(len(node.for_each))
        elif node.each:
            attempt.open_item()
        elif node.is_wait and not (step.signal or step.is_due):
            attempt.suspend(Wait("signal" if node.wait_for else "time", HOUR, node.wait_for))
        elif node.is_wait:
            assert attempt.commit(StepResult({}))
            self.received += [json.loads(step.signal)] if step.signal else []
        elif self.admit(attempt):
            assert step.id not in self.in_doubt, "a side effect may be repeated unasked"
            if step.idempotent is False:
                self.in_doubt.add(step.id)
            self.attempts.append(attempt)

    def admit(self, attempt):
        if not self.limit:
            return True
        limit = Limit("concurrency", "all", "-", self.limit, None, "all")
        if is_admitted := self.store.limits.admit(attempt.lease, Admission([], [limit])):
            steps = self.store.run(RUN).steps
            holders = [
                other
                for other in self.attempts
                if (step := steps.get(other.step.id)) and not other.step.reconciling
                if (step.token, step.state) == (other.lease.token, "running")
            ]
            assert len(holders) < self.limit, "a limit is exceeded"
        return is_admitted

    def take_attempt(self):
        if attempt := self.take(self.attempts):
            self.moves[-1] += f" {attempt.step.id}"
            self.frozen.discard(attempt.process)
        return attempt

    def commit(self):
        attempt = self.take_attempt()
        if attempt and attempt.commit(StepResult({"by": attempt.lease.token})):
            id = attempt.step.id
            is_late = self.lost.get(id) is attempt  # its `reconcile` gave no answer
            assert self.newest[id] == attempt.lease.token or is_late, "a stale attempt committed"
            self.commits[id] += 1
            assert self.commits[id] == 1
            self.note_success(attempt.step)

    def note_success(self, step):
        self.standing[step.undoes or step.id] += -1 if step.undoes else 1
        if step.undoes:
            self.in_doubt.discard(step.undoes)

    def fail(self):
        if not (attempt := self.take_attempt()):
            return
        step = attempt.step
        failure = self.dice.choice([NOT_APPLIED] * 5 * step.reconciling + FAILURES)
        self.moves[-1] += f" {failure.kind} {failure.may_have_applied}"
        if attempt.fail(failure):
            assert self.newest[step.id] == attempt.lease.token, "a stale attempt failed the step"
            lost = self.lost.get(step.id)
            is_over = not (lost and lost.process in self.frozen)
            if (failure is NOT_APPLIED and is_over) or not (
                step.reconciling or failure.may_have_applied
            ):
                self.in_doubt.discard(step.id)

    def snooze(self):
        if (attempt := self.take_attempt()) and attempt.step.reconciling:
            self.attempts.append(attempt)
        elif attempt:
            step = self.run.steps[attempt.step.id]
            attempt.suspend(Wait("snooze", HOUR))
            if (step.token, step.state) == (attempt.lease.token, "running"):
                assert self.store.run(RUN).steps[step.id].attempts == step.attempts - 1
                self.in_doubt.discard(step.id)

    def let_a_lease_run_out(self):
        """Its worker was killed, is frozen, or renews at the last moment."""
        if not (held := self.take(self.attempts)):
            return
        how = self.dice.choice(["killed", "frozen", "renewed"])
        self.moves[-1] += f" {held.step.id} {how}"
        self.redis.zadd(self.key("leases"), {f"{RUN} {held.step.id}": 1}, xx=True)
        self.attempts += [] if how == "killed" else [held]
        if how == "killed":
            self.frozen.discard(held.process)
        if attempt := Attempt.abandoned(self.store, held.lease):
            was_running = attempt.step.state == "running"
            if how == "renewed":
                self.store.attempts.renew([held.lease])
            expired = attempt.fail(worker_lost("silence"), only_if_expired=True)
            assert not was_running or bool(expired) != (how == "renewed")
            if expired and how == "frozen" and not held.step.reconciling:
                self.lost[held.step.id] = held
                self.frozen.add(held.process)

    def witness(self):
        wanted = self.store.sweeps.witness("host", {})
        self.store.sweeps.witness("host", {process: process in self.frozen for process in wanted})

    def fire_a_timer(self):
        timers = [
            (index, ref)
            for index in map(self.key, ("timers", "sleepers"))
            for ref in self.redis.zrange(index, 0, -1)
        ]
        if timer := self.take(timers):
            self.moves[-1] += f" {timer[1]}"
            self.redis.zadd(timer[0], {timer[1]: 1})
            self.store.sweeps.wake()

    # What people do.

    def signal(self):
        number = self.dice.randrange(8)
        assert send_signal(self.store, self.run, "go", number, str(number)) != (number in self.sent)
        self.sent.add(number)

    def approve(self):
        if step := self.take(control.steps_in(self.run, "waiting")):
            control.approve(self.store, self.run, {}, step)

    def resolve(self):
        if step := self.take(control.steps_in(self.run, "dead_lettered")):
            output = self.dice.choice([{}, None])
            self.moves[-1] += f" {step.id} {output}"
            control.resolve(self.store, self.run, output, step.id)
            self.newest[step.id], self.lost[step.id] = None, None
            self.in_doubt.discard(step.id) if output is None else self.note_success(step)

    def retry(self):
        named = self.take([None, None, *control.steps_in(self.run, "dead_lettered", "failed")])
        from_step = self.dice.choice([None] * 12 + [node.id for node in self.run.plan.root.nodes])
        self.send_retry(
            RetryRequest(["*"], from_step, named and named.id, force=self.dice.random() < 0.5)
        )

    def force(self):
        try:
            self.send_retry(RetryRequest(["*"], force=True))
        except Refusal as refusal:
            raise AssertionError(f"no way on: {refusal.message}") from refusal

    def send_retry(self, request):
        self.moves[-1] += f" {request.from_step} {request.only_step} {request.force}"
        retry(self.store, self.store.run(RUN), request)
        for step in self.store.run(RUN).steps.values():
            was = self.run.steps.get(step.id)
            if was and was.revision != step.revision:
                self.commits[step.id], self.newest[step.id], self.lost[step.id] = 0, None, None
                if request.force:
                    self.in_doubt.discard(step.id)

    def end(self):
        action = self.dice.choice([control.cancel, control.discard, control.reject])
        undo = self.dice.random() < 0.75
        self.moves[-1] += f" {action.__name__} {undo}"
        action(self.store, self.run, undo)

    # What must always hold.

    def check_needs(self, step):
        item = ids.item_around(step.id)
        for needed in self.run.workflow_of(item).steps_before(ids.path_of(step.id)[-1]):
            id = f"{item}/{needed.id}" if item else needed.id
            assert id in self.run.outputs_in(item), f"{step.id} started before {id} had settled"

    def check_indexes(self):
        run, pipe = self.run, self.redis.pipeline()
        leaves = [step for step in run.steps.values() if not step.is_group]
        expected = {
            "leases": lambda step: step.state == "running",
            "timers": lambda step: step.state == "retrying",
            "dead": lambda step: step.state == "dead_lettered",
            f"run:{RUN}:window:default": lambda step: step.state == "queued" and "[" in step.id,
            "held:concurrency all": lambda step: step.held_by,
            f"run:{RUN}:held:concurrency all -": lambda step: step.held_by and "[" in step.id,
            "limit:concurrency all -:slots": lambda step: step.slots,
            "sleepers": lambda step: step.state in ("sleeping", "waiting") and step.due_at,
            f"run:{RUN}:listeners:go": lambda step: step.signal_name,
        }
        for index in expected:
            pipe.zrange(self.key(index), 0, -1)
        pipe.zcard(self.key("finished")).hgetall(self.key(f"run:{RUN}:signals"))
        *indexes, finished, mailbox = pipe.execute()
        for (name, belongs), refs in zip(expected.items(), indexes, strict=True):
            listed = {ref.decode().split()[-1] for ref in refs}
            assert listed == {step.id for step in leaves if belongs(step)}, name
        line = self.redis.zrange(self.key("limit:concurrency all -:line:normal"), 0, -1)
        in_line, held = (
            {ref.decode().split()[-1] for ref in line},
            {s.id for s in leaves if s.held_by},
        )
        items = {id for id in held if "[" in id}
        assert in_line - items == held - items and len(in_line & items) == bool(items)
        sent = {
            ref.decode().split()[-1] for ref in self.redis.zrange(self.key("queued:default"), 0, -1)
        }
        behind = {
            id.decode() for id in self.redis.zrange(self.key(f"run:{RUN}:window:default"), 2, -1)
        }
        assert sent == {step.id for step in leaves if step.state == "queued"} - behind
        assert finished == (run.state in ENDED)
        assert +Counter(self.store.index.counts()) == {run.state: 1}
        kept = [int(v.split()[1]) for name, v in mailbox.items() if name[:1].isdigit()]
        taken = [json.loads(step.signal) for step in leaves if step.signal]
        assert sorted(kept + taken + self.received) == sorted(self.sent), (
            "a signal is lost or doubled"
        )

    def check_state(self):
        run = self.run
        states = {step.state for step in run.steps.values() if not step.is_group}
        if states & {"queued", "running", "retrying"}:
            assert run.state in ("queued", "running")
        elif under_way := [s for s in ("dead_lettered", "waiting", "sleeping") if s in states]:
            assert run.state == under_way[0]
        else:
            assert run.state in ENDED and not run.is_undoing
        if run.state == "succeeded":
            assert all(step.id in run.outputs for step in run.plan.root.steps())
            assert "undone" not in states

    def check_undo(self, before):
        run = self.run
        for step in outstanding(run):
            if step.state == "queued" and not before.steps.get(step.id, step).is_wanted:
                newer = [s for s in outstanding(run) if s.is_wanted and s.sequence > step.sequence]
                assert all(ids.item_around(s.id) for s in newer), "an undo is out of order"
        was_cancelled = run.state == "cancelled" and before.state != "cancelled"
        if was_cancelled and "False" not in self.moves[-1].split()[2:3]:
            assert not outstanding(run), "a step was passed over"
            assert not any(step.has_undo and step.is_in_doubt for step in run.steps.values())
