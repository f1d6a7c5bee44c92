"""The metrics for Prometheus. They live in Redis, so any one server reports the whole cluster."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace

from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.utils import floatToGoString

from skillrail.client.client import Client
from skillrail.monitoring.stats import Tally, tallies
from skillrail.store.workers import Load, QueueLoad, WorkerInfo

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_UNUSED_QUEUE = QueueLoad(depth=0, blocked=0, oldest_ms=0)


def exposition(client: Client) -> bytes:
    """The body of `/metrics`, of `CONTENT_TYPE`. Raises `Unavailable` without Redis."""
    counted, load = tallies(client.admin.counters()), client.admin.load()
    metrics = [*_of_skills(counted), *_of_queues(*load), *_of_holds(load[0]), *_of_cluster(*load)]
    metrics.append(_of_notifications(client.admin.undelivered()))
    return generate_latest(SimpleNamespace(collect=lambda: metrics))


def known_queues(load: Load, workers: Sequence[WorkerInfo]) -> dict[str, QueueLoad]:
    """By name; with those that a worker takes and no step has used yet."""
    names = {"default", *load.queues}.union(*(worker.queues for worker in workers))
    return {name: load.queues.get(name, _UNUSED_QUEUE) for name in sorted(names)}


def _of_cluster(load: Load, workers: Sequence[WorkerInfo]) -> list[Metric]:
    gauges: list[tuple[str, str, float]] = [
        ("dead_letters", "Steps that wait for a person to settle them.", load.dead_letters),
        ("steps_running", "Steps that a worker holds.", load.running),
        ("steps_retrying", "Steps that wait for their next attempt.", load.retrying),
        ("steps_sleeping", "Steps that wait for a time or a signal.", load.sleeping),
        ("timers_overdue_seconds", "How late the most overdue wait is.", load.overdue_ms / 1000),
        ("redis_replicas", "Replicas that confirm writes. With none, work goes on.", load.replicas),
        ("workers_live", "Workers that take steps.", len(workers)),
    ]
    return [GaugeMetricFamily(f"skillrail_{name}", text, value) for name, text, value in gauges]


def _of_holds(load: Load) -> list[Metric]:
    labels = ["skill", "reason"]
    held = GaugeMetricFamily(
        "skillrail_steps_held", "Steps that a limit or a pause holds.", labels=labels
    )
    age = GaugeMetricFamily(
        "skillrail_held_oldest_age_seconds", "How long the oldest has waited.", labels=labels
    )
    paused = GaugeMetricFamily("skillrail_skill_paused", "1 for a paused skill.", labels=["skill"])
    for _, hold in sorted(load.holds.items()):
        held.add_metric([hold.skill, hold.reason], hold.steps)
        age.add_metric([hold.skill, hold.reason], hold.oldest_ms / 1000)
    for skill in sorted(load.paused):
        paused.add_metric([skill], 1)
    return [held, age, paused]


def _of_notifications(pending: Mapping[str, int]) -> Metric:
    gauge = GaugeMetricFamily(
        "skillrail_notifications_pending", "Events that are not yet delivered.", labels=["channel"]
    )
    for channel, count in sorted(pending.items()):
        gauge.add_metric([channel], count)
    return gauge


def _of_skills(tallies: Mapping[str, Tally]) -> list[Metric]:
    requests = CounterMetricFamily(
        "skill_request_total", "Attempts that have ended.", labels=["skill", "status"]
    )
    durations = HistogramMetricFamily(
        "skill_request_duration_seconds", "How long attempts took.", labels=["skill"]
    )
    errors = CounterMetricFamily(
        "skill_error_total", "Attempts that failed, by error code.", labels=["skill", "code"]
    )
    cache = GaugeMetricFamily(
        "skill_cache_hit_ratio", "The share of results that came from the cache.", labels=["skill"]
    )
    for skill, tally in tallies.items():
        requests.add_metric([skill, "succeeded"], tally.attempts - tally.failures)
        requests.add_metric([skill, "failed"], tally.failures)
        buckets = [(floatToGoString(bound), count) for bound, count in tally.cumulative_buckets()]  # type: ignore[no-untyped-call]
        durations.add_metric([skill], buckets, tally.duration_ms / 1000)
        for code, count in tally.errors.items():
            errors.add_metric([skill, code], count)
        if tally.cache_hit_ratio is not None:
            cache.add_metric([skill], tally.cache_hit_ratio)
    return [requests, durations, errors, cache]


def _of_queues(load: Load, workers: Sequence[WorkerInfo]) -> list[Metric]:
    def gauge(name: str, meaning: str) -> GaugeMetricFamily:
        return GaugeMetricFamily(f"skillrail_queue_{name}", meaning, labels=["queue"])

    depth = gauge("depth", "Steps that wait for a worker, blocked ones included.")
    blocked = gauge("blocked", "Steps set aside until a worker has their skill.")
    age = gauge("oldest_age_seconds", "How long the oldest step has waited.")
    takers = gauge("workers", "Live workers that take the queue.")
    for name, queue in known_queues(load, workers).items():
        depth.add_metric([name], queue.depth + queue.blocked)
        blocked.add_metric([name], queue.blocked)
        age.add_metric([name], queue.oldest_ms / 1000)
        takers.add_metric([name], sum(worker.serves(name) for worker in workers))
    return [depth, blocked, age, takers]
