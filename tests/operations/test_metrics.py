import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from skillrail.monitoring.metrics import exposition
from skillrail.monitoring.stats import summarise, tallies
from skillrail.store.counters import BUCKET_SECONDS, counts_for
from tests.cluster import until
from tests.operations.sample_skills import add_moody, run_moods


def scrape(cluster):
    """(name, label values in the order of the labels' names) -> value."""
    families = text_string_to_metric_families(exposition(cluster.client).decode())
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in families
        for sample in family.samples
    }


def stats_of(durations_ms):
    counters = {}
    for duration in durations_ms:
        for name, amount in counts_for("a", duration, None).items():
            counters[name] = counters.get(name, 0) + amount
    return summarise("a", tallies(counters)["a"])


def test_counts_are_exact_across_workers_and_restarts(cluster):
    add_moody(cluster)
    first = cluster.start_worker("-c1")
    run_moods(cluster, "fine", "fine", "cross", "lost")
    first.kill()
    cluster.redis.kill()
    cluster.redis.start()
    for _ in range(2):
        cluster.start_worker("-c1")
    run_moods(cluster, "fine", "fine", "muddled", "cross")
    until(lambda: scrape(cluster)["skillrail_workers_live",] == 2)

    metrics = scrape(cluster)
    assert metrics["skill_request_total", "moody", "succeeded"] == 4
    assert metrics["skill_request_total", "moody", "failed"] == 4
    assert metrics["skill_request_duration_seconds_count", "moody"] == 8
    assert metrics["skill_request_duration_seconds_bucket", "+Inf", "moody"] == 8
    assert metrics["skill_error_total", 'NOT "TODAY"', "moody"] == 2
    assert metrics["skill_error_total", "INVALID_OUTPUT", "moody"] == 1
    assert metrics["skill_cache_hit_ratio", "moody"] == 0.75
    assert metrics["skillrail_dead_letters",] == 1
    assert metrics["skillrail_queue_workers", "default"] == 2

    (stats,) = cluster.cli_json("skills", "stats")
    assert (stats["name"], stats["attempts"], stats["success_rate"]) == ("moody", 8, 0.5)
    assert stats["validation_failure_rate"] == 1 / 8
    row = cluster.cli("skills", "stats").stdout.splitlines()[1].split()
    assert row[:3] == ["moody", "8", "50.0%"]


def test_steps_that_no_worker_takes_show_in_their_queue(cluster):
    assert scrape(cluster)["skillrail_queue_depth", "default"] == 0
    cluster.add_skill("draw", "def run(params): return {}", queue="gpu")
    for _ in range(3):
        cluster.client.submit(skills=["draw"])
    until(lambda: scrape(cluster)["skillrail_queue_oldest_age_seconds", "gpu"] > 0)
    metrics = scrape(cluster)
    assert metrics["skillrail_queue_depth", "gpu"] == 3
    assert metrics["skillrail_queue_workers", "gpu"] == metrics["skillrail_workers_live",] == 0
    assert cluster.cli_json("skills", "stats") == []


def test_held_steps_show_and_series_do_not_grow_for_ever(cluster):
    code = "from skillrail import SkillError\ndef run(p): raise SkillError('No.', code=p['code'])"
    cluster.add_skill("picky", code, queue="rare")
    cluster.start_worker("-c2")
    for run in [
        cluster.client.submit(skills=["picky"], inputs={"code": f"E{n}"}) for n in range(55)
    ]:
        run.wait(60)
    metrics = scrape(cluster)
    assert sum(name == "skill_error_total" for name, *_ in metrics) == 51
    assert metrics["skill_error_total", "OTHER", "picky"] == 5

    cluster.client.pause("picky")
    cluster.client.submit(skills=["picky"], inputs={"code": "E"})
    until(lambda: scrape(cluster).get(("skillrail_steps_held", "paused", "picky")) == 1)
    assert scrape(cluster)["skillrail_skill_paused", "picky"] == 1

    store = cluster.client._backend.store
    for _ in range(2):
        store.sweeps.retire_series()
    assert store.counters()
    store._call("retire_series", unused_ms=0)
    assert store.counters() == {} and store.load().queues == {}


@settings(derandomize=True)
@given(st.lists(st.integers(0, 3_600_000), min_size=1))
def test_the_p95_lies_in_the_bucket_of_the_true_one(durations):
    true = sorted(durations)[math.ceil(0.95 * len(durations)) - 1] / 1000
    lower = max((bound for bound in BUCKET_SECONDS if bound < true), default=0)
    upper = min(bound for bound in BUCKET_SECONDS if bound >= true)
    stats = stats_of(durations)
    assert lower <= stats["p95_ms"] / 1000 <= upper
    assert stats["mean_ms"] == pytest.approx(sum(durations) / len(durations), abs=0.51)


def test_a_p95_past_the_last_bucket_is_that_bucket():
    assert stats_of([9_000_000])["p95_ms"] == BUCKET_SECONDS[-2] * 1000
