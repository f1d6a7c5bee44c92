"""What `environment: isolated` adds to a step on a real worker, beside an ordinary skill."""

import statistics
import tempfile
from pathlib import Path

from tests.cluster import Cluster

RUNS, STEPS = 15, 10
SKILL = """
def run(params, ctx):
    ctx.log("Working")
    return {"n": ctx.checkpoint("work", lambda: 1)}
"""


def ms_per_step(cluster: Cluster, skill: str) -> float:
    run = cluster.client.submit(skills=[skill]).wait(120)
    assert run.state == "succeeded", run.error
    record = cluster.redis.client.hmget(f"skillrail:run:{run.id}", "created", "finished")
    return (float(record[1]) - float(record[0])) / STEPS


def main() -> None:
    kinds = ("shared", "isolated")
    with tempfile.TemporaryDirectory() as place, Cluster(Path(place), lease_seconds=15) as cluster:
        for kind in kinds:
            cluster.add_skill(kind, SKILL, environment=kind)
            steps = [{"use": kind, "id": f"s{n}"} for n in range(STEPS)]
            cluster.add_skill(f"all_{kind}", main_workflow=steps)
        cluster.cli_json("skills", "install")
        cluster.start_worker("-c1")
        ms_per_step(cluster, "all_shared")
        cold = cluster.client.submit(skills=["isolated"]).wait(120).steps[0]["meta"]["duration_ms"]
        rounds = [[ms_per_step(cluster, f"all_{kind}") for kind in kinds] for _ in range(RUNS)]
    shared, isolated = map(statistics.median, zip(*rounds, strict=True))
    print(f"a step: {shared:.1f} ms shared, {isolated:.1f} ms isolated ({isolated / shared:.1f}x)")
    print(f"a warm call adds {isolated - shared:.1f} ms; the first takes {cold} ms")


if __name__ == "__main__":
    main()
