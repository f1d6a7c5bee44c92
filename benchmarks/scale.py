"""How throughput grows with workers, and what calls cost with many runs queued or stored."""

import argparse
import itertools
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from itertools import islice
from statistics import median

import psutil
from fastapi.testclient import TestClient

from benchmarks.plain_celery import Peer
from benchmarks.rig import NAPS, NOOPS, rig
from skillrail import TransientError
from skillrail.client.submission import plan_at_once
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.plan import RunRequest
from skillrail.engine.state import RunState
from skillrail.engine.transition import Transition
from skillrail.runs import reconciler
from skillrail.runs.attempt import Attempt
from skillrail.runs.submit import new_run_id
from skillrail.store.index import RunQuery
from skillrail.store.messages import Message
from skillrail.web.app import create_app
from tests.cluster import Cluster, Process

CONCURRENCY = 2
RUNS_PER_SLOT = 10
PAGES = ["/", *(f"/console/{page}" for page in ("runs", "runs?search=ship", "dead-letters"))]
ORDERS = itertools.count(500_000)


def rate_with(workers: int, is_ours: bool) -> float:
    with rig() as cluster:
        peer = Peer(cluster)
        for _ in range(workers):
            cluster.start_worker(f"-c{CONCURRENCY}") if is_ours else peer.start_worker(CONCURRENCY)

        def batch(count: int) -> float:
            began = time.perf_counter()
            if is_ours:
                runs = [cluster.client.submit(skills=NAPS, inputs={"n": 1}) for _ in range(count)]
                assert all(run.wait(600).state == "succeeded" for run in runs)
            else:
                assert all(result.get(600) for result in [peer.submit("nap") for _ in range(count)])
            return count / (time.perf_counter() - began)

        batch(workers * CONCURRENCY)
        return batch(workers * CONCURRENCY * RUNS_PER_SLOT)


def by_workers() -> None:
    for is_ours in (True, False):
        rates = {workers: rate_with(workers, is_ours) for workers in (1, 2, 4, 8)}
        shares = (
            f"{n}: {rate:.1f} runs/s ({rate / n / rates[1]:.0%})" for n, rate in rates.items()
        )
        print("Skillrail" if is_ours else "Celery", "by workers:", ", ".join(shares), flush=True)


def fill(cluster: Cluster, count: int) -> None:
    """Half stay queued, and half are stored as finished. Planned once, to save minutes."""
    store = cluster.client._backend.store
    run_request = RunRequest(skills=NOOPS, inputs={"n": 1}, today=date.today())
    plan = plan_at_once(cluster.client._backend, run_request)
    assert plan
    done = {step.id: {"n": 1} for step in plan.root.steps()}
    transitions = [Transition.begin(plan, outputs) for outputs in ({}, done)]
    for n in range(count):
        order = {"request": f"Ship order {next(ORDERS)}", "labels": {"shop": str(n % 50)}}
        store.submit(new_run_id(), run_request.model_copy(update=order), transitions[n % 2], None)


def fill_dead_letters(cluster: Cluster, count: int) -> None:
    """Fails steps as a worker would."""
    store = cluster.client._backend.store
    unknown = Failure(Kind.TRANSIENT, TransientError("No reply."), may_have_applied=True)
    for run_id in list(islice(store.index.find(RunQuery([RunState.QUEUED])), count)):
        [step] = store.run(run_id).steps.values()
        attempt = Attempt.claim(store, Message(run_id, step.id, step.skill, step.version), "t", "w")
        assert attempt
        attempt.step.idempotent = False
        attempt.fail(unknown)


def calls_on(cluster: Cluster) -> dict[str, Callable[[], object]]:
    client, store = cluster.client, cluster.client._backend.store
    run_id = client.runs(limit=1)[0]["id"]
    dead = client.dead_letters(limit=1)[0]["run_id"]

    def sweep() -> None:
        list(reconciler.expire_leases(store))
        store.sweeps.wake()
        store.sweeps.resend()
        reconciler.unblock_steps(store, lambda *_: True)
        store.sweeps.purge()
        reconciler.delete_orphaned_files(store)

    browser = TestClient(create_app(client.settings, "127.0.0.1"), "http://127.0.0.1")

    def show(page: str) -> None:
        browser.get(page).raise_for_status()

    calls: dict[str, Callable[[], object]] = {
        "status": lambda: client.get(run_id).to_dict(),
        "runs": client.runs,
        "runs --state --skill": lambda: client.runs(state="succeeded", skill="noop"),
        "runs --label": lambda: client.runs(labels={"shop": "7"}),
        "runs --search, common": lambda: client.runs(search="ship"),
        "runs --search, rare": lambda: client.runs(search="order 500777"),
        "dlq list": lambda: client.dead_letters(limit=20),
        "logs": lambda: client.logs(dead),
        "sweep": sweep,
        "submit": lambda: client.submit(skills=NOOPS, inputs={"n": 1}),
    }
    return calls | {page: partial(show, page) for page in PAGES}


def timed(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return (time.perf_counter() - began) * 1000


def by_runs() -> None:
    """The two sizes take turns, so that a machine whose speed drifts treats both alike."""
    with rig("everysec") as small, rig("everysec") as large:
        for cluster, count in ((small, 1000), (large, 100_000)):
            fill(cluster, 2 * count)
            fill_dead_letters(cluster, count // 2)
        on_few, on_many = calls_on(small), calls_on(large)
        for name in on_few:
            turns = [(timed(on_few[name]), timed(on_many[name])) for _ in range(60)]
            few, many = map(median, zip(*turns, strict=True))
            print(
                f"{name}: {few:.2f} ms with 1,000 runs queued and as many stored, "
                f"{many:.2f} ms with 100,000 ({many / few:.2f}x)"
            )


def item_cost_ms(cluster: Cluster, worker: Process, workflow: str, count: int) -> float:
    """The worker's and Redis's CPU time, which a shared machine disturbs less than the clock."""

    def spent() -> float:
        parent = psutil.Process(worker.pid)
        processes = [parent, *parent.children(), psutil.Process(cluster.redis.process.pid)]
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    before, rows = spent(), [{"n": n} for n in range(count)]
    run = cluster.client.submit(skills=[workflow], inputs={"rows": rows}).wait(600)
    assert run.state == "succeeded"
    return (spent() - before) / count * 1000


def by_items() -> None:
    with rig("everysec") as cluster:
        takes = {"properties": {"n": {"type": "integer"}}}
        cluster.add_skill("pair", main_workflow=[{"use": "noop"}] * 2, input_schema=takes)
        worker = cluster.start_worker("-c4")
        for use in ("noop", "pair"):
            each = {"use": use, "for_each": "$input.rows", "with": {"n": "$item.n"}}
            rows = {"properties": {"rows": {"type": "array", "items": takes}}}
            cluster.add_skill(f"each_{use}", main_workflow=[each], input_schema=rows)
            _, few, many = (
                item_cost_ms(cluster, worker, f"each_{use}", n) for n in (20, 600, 6000)
            )
            print(
                f"An item of {use}: {few:.2f} ms of CPU among 600, "
                f"{many:.2f} ms among 6,000 ({many / few:.2f}x)"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["workers", "runs", "items"])
    only = parser.parse_args().only
    for name, measure in {"workers": by_workers, "runs": by_runs, "items": by_items}.items():
        if only in (None, name):
            measure()
