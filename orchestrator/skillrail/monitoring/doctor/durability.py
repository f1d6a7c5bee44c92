"""Whether Redis is set up to keep what it has been told."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from redis import ResponseError

from skillrail.monitoring.doctor.finding import Finding
from skillrail.store.store import Store

#: The share of `maxmemory` above which it is time to act.
NEARLY_FULL = 0.8


def check(store: Store) -> list[Finding]:
    facts = _facts(store)
    sound = Finding("ok", "Redis writes every change to disk, and drops nothing when it is full.")
    return [*(list(judge(facts)) or [sound]), *_of_failover(store, facts)]


def _of_failover(store: Store, facts: Mapping[str, Any]) -> Iterator[Finding]:
    sentinels, replicas = store.connection.sentinels, store.load().replicas
    if "role" not in facts or (replicas and not _can_wait(store)):
        yield Finding(
            "warning",
            "Redis does not allow INFO or WAIT, so no write waits for a replica.",
            "Allow both, or a failover may lose runs and repeat side effects.",
        )
    elif replicas:
        yield Finding("ok", f"Replicas: {replicas}. Submits and side effects wait for one.")
    elif sentinels:
        yield Finding(
            "warning",
            "No replica is connected. Work goes on, but nothing can take over from the primary.",
            "Start the replica, and look in its log.",
        )
    elif store.settings.redis_url:
        yield Finding("ok", "No replica is connected, so runs are safe as long as Redis's disk is.")
    if sentinels and (fault := sentinels.quorum_fault()):
        yield Finding("warning", f"The sentinels cannot fail over: {fault}", "Start the others.")


def _can_wait(store: Store) -> bool:
    with store.connection.reaching(), suppress(ResponseError):
        store.connection.redis.wait(0, 1)
        return True
    return False


def judge(facts: Mapping[str, Any]) -> Iterator[Finding]:
    """`facts` are from INFO and CONFIG GET; either may be missing, as on a hosted Redis."""
    if facts.get("aof_enabled") == 0 or facts.get("appendonly") == "no":
        yield Finding(
            "error",
            "Redis keeps no append-only file (AOF), so a restart loses runs.",
            f"{_set('appendonly yes')} In this order: restarted first, Redis can come up empty.",
        )
    elif (fsync := facts.get("appendfsync")) in ("everysec", "no"):
        yield Finding(
            "warning" if fsync == "everysec" else "error",
            f"With `appendfsync {fsync}` a power cut loses the last "
            f"{'second or two' if fsync == 'everysec' else 'half minute or so'} of writes, "
            "so a side effect may be repeated.",
            _set("appendfsync always"),
        )
    elif not fsync:
        yield Finding(
            "warning",
            "Redis does not allow CONFIG GET, so not all of its settings could be checked.",
            "Have its provider set appendonly yes, appendfsync always and maxmemory-policy "
            "noeviction.",
        )

    policy = facts.get("maxmemory-policy") or facts.get("maxmemory_policy", "noeviction")
    if policy != "noeviction":
        spares_runs = policy.startswith("volatile")  # runs carry no expiry
        yield Finding(
            "warning" if spares_runs else "error",
            f"With `maxmemory-policy {policy}` a full Redis evicts "
            f"{'cached results and rate limits' if spares_runs else 'runs'}.",
            _set("maxmemory-policy noeviction"),
        )
    if (limit := facts.get("maxmemory")) and facts["used_memory"] > limit * NEARLY_FULL:
        yield Finding(
            "warning" if facts["used_memory"] < limit else "error",
            f"Redis uses {facts['used_memory'] / limit:.0%} of its maxmemory.",
            "Raise maxmemory, or lower retention_days.",
        )
    if "err" in (facts.get("aof_last_write_status"), facts.get("aof_last_bgrewrite_status")):
        yield Finding(
            "error",
            "Redis failed to write its append-only file.",
            "Free space on its disk; its log has the cause.",
        )
    if facts.get("role") == "slave":
        yield Finding("error", "This Redis is a replica.", "Name the primary in the Redis URL.")


def _set(directive: str) -> str:
    return f"Run `redis-cli CONFIG SET {directive}`, then put `{directive}` in redis.conf."


def _facts(store: Store) -> dict[str, Any]:
    client: Any = store.connection.redis
    asking = client.pipeline(transaction=False).info()
    for name in ("appendonly", "appendfsync", "maxmemory-policy"):
        asking.config_get(name)
    with store.connection.reaching():
        answers = asking.execute(raise_on_error=False)
    allowed = (answer for answer in answers if not isinstance(answer, ResponseError))
    return {name: value for answer in allowed for name, value in answer.items()}
