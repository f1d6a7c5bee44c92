"""What sleeping runs cost other runs, how late timers fire, and a graph beside a Celery chord.

Exits 1 if a part misses its target.
"""

import argparse
import gc
import random
import sys
import time
from datetime import UTC, date, datetime
from statistics import median, quantiles

from benchmarks.plain_celery import Peer
from benchmarks.rig import NOOPS, rig
from benchmarks.throughput import CONCURRENCY, Side, measure
from skillrail.client.submission import plan_at_once
from skillrail.engine.plan import RunRequest
from skillrail.engine.transition import Transition
from skillrail.runs.submit import new_run_id
from tests.cluster import Cluster, until

MIN_SPEED_BESIDE_SLEEPERS = 0.9
MAX_LATE_SECONDS = 1.0
TIMERS_A_SECOND = 25
BRANCHES = 4


def put_to_sleep(cluster: Cluster, count: int) -> None:
    """Runs that start in one to thirty days. Planned once, to save minutes."""
    backend = cluster.client._backend
    request = RunRequest(skills=NOOPS, inputs={"n": 1}, today=date.today())
    first = Transition.begin(plan_at_once(backend, request))
    for _ in range(count):
        request.delay = random.uniform(1, 30) * 86_400
        backend.store.submit(new_run_id(), request, first, None)
    assert cluster.client.counts()["sleeping"] == count
    until(lambda: not cluster.redis.client.info()["aof_rewrite_in_progress"])


def runs_per_second(cluster: Cluster, runs: int) -> float:
    began = time.perf_counter()
    submitted = [cluster.client.submit(skills=NOOPS, inputs={"n": 1}) for _ in range(runs)]
    assert all(run.wait(60).state == "succeeded" for run in submitted)
    return runs / (time.perf_counter() - began)


def sleepers(args: argparse.Namespace) -> bool:
    """Two clusters take turns, each with a Redis and a worker of its own."""
    with rig("everysec") as empty, rig("everysec") as full:
        put_to_sleep(full, args.sleepers)
        memory = [cluster.redis.client.info()["used_memory"] for cluster in (empty, full)]
        for cluster in (empty, full):
            cluster.start_worker("-c", str(CONCURRENCY))
            runs_per_second(cluster, 50)
        ratios = []
        for number in range(2 * args.rounds):
            in_turn = (empty, full) if number % 2 else (full, empty)
            speeds = {cluster: runs_per_second(cluster, args.runs) for cluster in in_turn}
            ratios.append(speeds[full] / speeds[empty])
    print(
        f"Beside {args.sleepers:,} sleeping runs, other runs go at {_spread(ratios)} the speed; "
        f"a sleeping run takes {(memory[1] - memory[0]) / args.sleepers:,.0f} bytes of Redis"
    )
    return median(ratios) >= MIN_SPEED_BESIDE_SLEEPERS


def timers(args: argparse.Namespace) -> bool:
    """From the time that a `sleep` names until the skill of the next step is called."""
    with rig() as cluster:
        clock = "import time\ndef run(): return {'now': time.time()}"
        cluster.add_skill("clock", clock, idempotent=True)
        cluster.add_skill("alarm", main_workflow=[{"sleep": "$input.at"}, {"use": "clock"}])
        cluster.start_worker("-c", str(CONCURRENCY))
        cluster.client.submit(skills=["clock"]).wait(60)
        window = args.timers / TIMERS_A_SECOND
        first = time.time() + 3 + window  # time enough for all to be asleep
        runs = {}
        for _ in range(args.timers):
            due = datetime.fromtimestamp(first + random.uniform(0, window), UTC)
            runs[cluster.client.submit(skills=["alarm"], inputs={"at": due.isoformat()})] = due
        until(lambda: cluster.client.counts()["sleeping"] == args.timers, first - time.time())
        time.sleep(first + window - time.time())
        late = [(run.wait(60).output or {})["now"] - due.timestamp() for run, due in runs.items()]
    slow = quantiles(late, n=100, method="inclusive")[-1]
    print(
        f"Of {args.timers:,} timers, {TIMERS_A_SECOND} a second, the next step began late by "
        f"{min(late):.3f} s at least, {median(late):.3f} s at the median, "
        f"{slow:.3f} s at the 99th percentile and {max(late):.3f} s at most"
    )
    return bool(min(late) > -0.002 and slow <= MAX_LATE_SECONDS)  # Redis keeps milliseconds


def graph(args: argparse.Namespace) -> bool:
    """One step, then four side by side, then one that joins them. All do nothing."""
    branches = [{"id": f"b{n}", "use": "noop", "needs": ["first"]} for n in range(BRANCHES)]
    join = {"id": "join", "use": "noop", "needs": [branch["id"] for branch in branches]}
    with rig(args.appendfsync) as cluster:
        cluster.add_skill("fork", main_workflow=[{"id": "first", "use": "noop"}, *branches, join])
        peer = Peer(cluster)
        theirs = Side(
            peer.name,
            lambda: peer.start_worker(CONCURRENCY),
            lambda: peer.submit_chord(BRANCHES),
            lambda result: result.get(timeout=60),
        )
        ours = Side(
            "Skillrail",
            lambda: cluster.start_worker("-c", str(CONCURRENCY)),
            lambda: cluster.client.submit(skills=["fork"], inputs={"n": 1}),
            lambda run: run.wait(60).output["n"],
        )
        rounds = [
            (measure(cluster, ours, args.runs), measure(cluster, theirs, args.runs))
            for _ in range(args.rounds)
        ]
    speeds = [graph.runs_per_second / chord.runs_per_second for graph, chord in rounds]
    latencies = [graph.latency_ms / chord.latency_ms for graph, chord in rounds]
    print(
        f"With appendfsync {args.appendfsync}, a graph does "
        f"{median(graph.runs_per_second for graph, _ in rounds):.0f} runs/s: {_spread(speeds)} "
        f"a Celery chord's, with {_spread(latencies)} its idle latency"
    )
    return median(speeds) >= 1


def _spread(ratios: list[float]) -> str:
    return f"{median(ratios):.2f}x (from {min(ratios):.2f} to {max(ratios):.2f})"


def main() -> None:
    parts = {part.__name__: part for part in (sleepers, timers, graph)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sleepers", type=int, default=100_000)
    parser.add_argument("--timers", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=200, help="in each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--appendfsync", default="everysec", help="for the graph")
    args = parser.parse_args()
    gc.disable()  # as in throughput.py
    missed = [name for name in args.only if not parts[name](args)]
    sys.exit(f"Missed the target: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
