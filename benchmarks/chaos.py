"""Chains, graphs, sleeps, signals, undo and limits under random kills, restarts and failovers.

Exits 1 if the receiver shows that Skillrail broke its promise, or if more than 5 runs in 1,000
needed a person. Plain Celery gets the same faults but for failovers, on chains alone.
"""

import argparse
import random
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from math import ceil

import psutil

from benchmarks.chaos_limits import LimitWatch
from benchmarks.chaos_workflows import CHECKS, ITEM, SHAPES, violations
from benchmarks.plain_celery import Peer
from benchmarks.rig import EFFECTS, rig
from skillrail import Client, Refusal, Unavailable
from skillrail.client.models import DeadLetter
from skillrail.engine.priorities import PRIORITIES
from tests.cluster import Cluster, Process
from tests.failover import Failover
from tests.receiver import Receiver

WORKERS, CONCURRENCY = 3, 6
MEAN_SECONDS_BETWEEN_FAULTS = 2.0
FAULTS = {"child": 6.0, "worker": 4.0, "redis": 1.5, "primary": 1.5, "switch-over": 0.5}
NO_FAILOVERS = {"primary": 0.0, "switch-over": 0.0}
#: Celery looks for unacknowledged messages to restore about every 100 s.
QUIET_SECONDS = 130
#: Runs start a little faster than the workers can take them.
STAGGER_SECONDS = 0.04
SUBMIT_SECONDS = 0.005
MAX_SHARE_FOR_A_PERSON = 0.005
#: Settling one step of a run may bring up another.
MAX_ROUNDS_BY_HAND = 3

#: Each run's number and shape, by its id.
Runs = dict[str, tuple[int, str]]


@dataclass
class Score:
    name: str
    faults: Counter[str]
    violations: Mapping[str, int]
    remark: str = ""
    needs_people_too_often: bool = False


def wreak_havoc(
    cluster: Cluster,
    receiver: Receiver,
    start_worker: Callable[[], Process],
    runs: int,
    seed: int,
    failover: Failover | None = None,
) -> Counter[str]:
    """Until four fifths of the steps have begun, then leaves the system to recover."""
    dice, faults = random.Random(seed), Counter[str]()
    workers = [start_worker() for _ in range(WORKERS)]
    deadline = time.monotonic() + runs * 0.3
    while len(receiver.requests) < 0.8 * runs * len(EFFECTS) and time.monotonic() < deadline:
        time.sleep(dice.expovariate(1 / MEAN_SECONDS_BETWEEN_FAULTS))
        weights = FAULTS | ({} if failover and failover.is_ready() else NO_FAILOVERS)
        [fault] = dice.choices([*weights], [*weights.values()])
        victim = dice.randrange(WORKERS)
        if failover and fault == "primary":
            failover.kill_primary()
        elif failover and fault == "switch-over":
            failover.switch_over()
        elif fault == "redis":
            down_for = dice.uniform(0, 1.5 * cluster.lease_seconds)
            if failover:
                failover.restart_both(down_for)
            else:
                cluster.redis.kill()
                time.sleep(down_for)
                cluster.redis.start()
        elif fault == "worker":
            workers[victim].kill()
        else:
            with suppress(psutil.NoSuchProcess, IndexError):
                dice.choice(psutil.Process(workers[victim].pid).children()).kill()
        faults[fault] += 1
        workers = [worker if worker.popen.poll() is None else start_worker() for worker in workers]
    return faults


def doubled(receiver: Receiver) -> int:
    """Repeats of the effects that are not idempotent, after the receiver has dropped its own."""
    return sum(n - 1 for of, n in receiver.effects.items() if EFFECTS[of.split()[1]] is not True)


def settle_down(receiver: Receiver, is_done: Callable[[], bool]) -> None:
    seen, since = -1, 0.0
    while not is_done():
        if receiver.requests.total() != seen:
            seen, since = receiver.requests.total(), time.monotonic()
        elif time.monotonic() - since > QUIET_SECONDS:
            return
        time.sleep(1)


def insist(call: Callable[[], object], is_over: threading.Event) -> None:
    """As a caller does who gets no answer, or finds that the run has just moved."""
    while not is_over.is_set():
        try:
            call()
            return
        except (Unavailable, Refusal):
            time.sleep(0.2)


def play_the_world(
    client: Client, receiver: Receiver, runs: Runs, seed: int, is_over: threading.Event
) -> None:
    """Sends each signal and each cancel, as some step of its run begins."""
    dice = random.Random(seed)
    cues = {"signal": ["read", "ticket"], "cancel": ["read", "ticket", "post", "mail"]}
    due = {id: f"{n} {dice.choice(cues[kind])}" for id, (n, kind) in runs.items() if kind in cues}

    def act(run_id: str, pause: float) -> None:
        n, kind = runs[run_id]
        time.sleep(pause)  # before the step's effect, after it, or once the next step has begun
        if kind == "cancel":
            insist(lambda: client.cancel(run_id), is_over)
            return
        for _ in range(2):
            insist(lambda: client.signal(run_id, "go", {"n": n}, key="once"), is_over)

    with ThreadPoolExecutor(32) as pool:
        while due and not is_over.wait(0.02):
            for run_id in [id for id, of in due.items() if ("start", of) in receiver.arrivals]:
                del due[run_id]
                pool.submit(act, run_id, dice.uniform(0, 0.5))


def settle_by_hand(client: Client, receiver: Receiver, runs: Runs, letter: DeadLetter) -> None:
    """As an operator would: ask the receiver, then resolve or retry."""
    run_id, step, called = letter["run_id"], letter["step"], (letter["input"] or {}).get("called")
    print(f"  dead letter: {runs[run_id][1]} {step}, {letter['reason']}, {letter['error']['code']}")
    if "not_applied" not in letter["commands"]:
        client.retry(run_id, step=step)
    elif receiver.effects[f"{runs[run_id][0]} {called}"]:
        client.resolve(run_id, {}, step=step)
    else:
        client.resolve(run_id, step=step, applied=False)


def judge(client: Client, receiver: Receiver, runs: Runs) -> Counter[str]:
    found = Counter(dict.fromkeys(CHECKS, 0))
    seen: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for of in receiver.times:
        number, name = of.split()
        seen[int(number)][name] = of
    for run_id, (n, kind) in runs.items():
        run = None
        with suppress(Refusal):
            run = client.get(run_id).to_dict()
        counts = {name: receiver.effects[of] for name, of in seen[n].items()}
        times = {name: receiver.times[of] for name, of in seen[n].items()}
        if failed := list(violations(kind, n, run, counts, times)):
            steps = {step["id"]: step["state"] for step in run["steps"]} if run else None
            print(f"  {kind} {n}: {failed}; receiver {counts}; steps {steps}")
            print(*(f"    {line}" for line in (client.logs(run_id) if run else [])), sep="\n")
            found.update(failed)
    return found


def skillrail(count: int, seed: int, reconciles: bool) -> Score:
    with (
        rig(reconciles=reconciles, lease_seconds=3) as cluster,
        Failover(cluster) as failover,
        Receiver() as receiver,
    ):
        client, watch = cluster.client, LimitWatch(cluster)
        cluster.add_skill("chaos_item", main_workflow=ITEM)
        for kind, shape in SHAPES.items():
            cluster.add_skill(f"chaos_{kind}", main_workflow=shape.steps, **shape.manifest)
        runs: Runs = {}
        began = time.monotonic() + count * SUBMIT_SECONDS
        for n, kind in zip(range(count), cycle(SHAPES)):
            inputs = {"receiver": receiver.url, "n": n, "customer": n // 40 % 3}
            # Staggered, so that faults meet every phase of a run, its undo too.
            run = client.submit(
                skills=[f"chaos_{kind}"],
                inputs=inputs,
                delay=max(0, began + n * STAGGER_SECONDS - time.monotonic()),
                priority=PRIORITIES[n % 3],
            )
            runs[run.id] = n, kind

        def start_worker() -> Process:
            return cluster.start_worker("-c", str(CONCURRENCY), wait=False)

        def is_at_rest() -> bool:
            counts = client.counts()
            return not any(counts[state] for state in ("queued", "running", "sleeping"))

        is_over, needed_a_person = threading.Event(), set[str]()
        world = threading.Thread(
            target=play_the_world, args=(client, receiver, runs, seed, is_over)
        )
        world.start()
        try:
            faults = wreak_havoc(cluster, receiver, start_worker, count, seed, failover)
            settle_down(receiver, is_at_rest)
            for _ in range(MAX_ROUNDS_BY_HAND):
                for letter in client.dead_letters():
                    needed_a_person.add(letter["run_id"])
                    with suppress(Refusal):  # the run has just moved; the next round has it
                        settle_by_hand(client, receiver, runs, letter)
                settle_down(receiver, is_at_rest)
        finally:
            is_over.set()
            world.join()
        found = judge(client, receiver, runs)
        found["over a limit"] = watch.violations()
        logs = map(client.logs, runs)
        asked = sum(line["event"] == "reconcile" for log in logs for line in log)
        undone = sum(" undo-" in of for of in receiver.times)
        remark = f"{len(needed_a_person)} of {count} runs needed a person; "
        remark += f"reconcile was asked {asked} times; {undone} steps were undone; "
        remark += f"{len(watch.turns())} attempts were under a limit"
        is_too_many = reconciles and len(needed_a_person) > ceil(MAX_SHARE_FOR_A_PERSON * count)
        return Score("Skillrail", faults, found, remark, is_too_many)


def celery(runs: int, seed: int, acks_late: bool) -> Score:
    with rig(lease_seconds=3) as cluster, Receiver() as receiver:
        peer = Peer(cluster, acks_late)
        for n in range(runs):
            peer.submit_effects(
                [(receiver.url, f"{n} {s}", k == "keyed") for s, k in EFFECTS.items()]
            )
        faults = wreak_havoc(
            cluster, receiver, lambda: peer.start_worker(CONCURRENCY, wait=False), runs, seed
        )

        def unfinished() -> int:
            return sum(not receiver.effects[f"{n} mail"] for n in range(runs))

        settle_down(receiver, lambda: not peer.messages())
        time.sleep(5)  # for the tasks in hand
        stuck = min(unfinished(), peer.messages())
        found = {"lost": unfinished() - stuck, "doubled": doubled(receiver), "stuck": stuck}
        return Score(peer.name, faults, found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--no-reconcile", action="store_true", help="leave each doubt to a person")
    args = parser.parse_args()

    def show(score: Score) -> None:
        counts = ", ".join(f"{check} {count}" for check, count in score.violations.items())
        print(f"{score.name}: {counts}; kills {dict(score.faults)}; {score.remark}", flush=True)

    show(ours := skillrail(args.runs, args.seed, not args.no_reconcile))
    for acks_late in () if args.no_peers else (False, True):
        show(celery(args.runs, args.seed, acks_late))
    sys.exit(any(ours.violations.values()) or ours.needs_people_too_often)


if __name__ == "__main__":
    main()
