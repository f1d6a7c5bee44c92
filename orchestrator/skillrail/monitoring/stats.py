"""Each skill's attempts, read from the counters that all workers add to in Redis."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from skillrail.client.client import Client
from skillrail.sdk.values import Json
from skillrail.store.counters import BUCKET_SECONDS, bucket_of

#: The codes of an attempt whose input or output broke the skill's contract.
VALIDATION_CODES = ("INVALID_INPUT", "INVALID_OUTPUT", "EMPTY_OUTPUT")


@dataclass
class Tally:
    """All the attempts at one skill that have ended."""

    #: A bucket's upper bound in seconds -> the attempts in that bucket alone.
    durations: Counter[float] = field(default_factory=Counter)
    duration_ms: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    #: "hit" and "miss"; empty for a skill with no cache.
    cache: Counter[str] = field(default_factory=Counter)

    @property
    def attempts(self) -> int:
        return self.durations.total()

    @property
    def failures(self) -> int:
        return self.errors.total()

    @property
    def cache_hit_ratio(self) -> float | None:
        return self.cache["hit"] / self.cache.total() if self.cache else None

    def cumulative_buckets(self) -> list[tuple[float, int]]:
        counts = accumulate(self.durations[bound] for bound in BUCKET_SECONDS)
        return list(zip(BUCKET_SECONDS, counts, strict=True))

    def quantile_seconds(self, share: float) -> float:
        """As Prometheus estimates it, so that `skills stats` and the dashboard agree."""
        rank, lower, below = share * self.attempts, 0.0, 0
        for upper, count in self.cumulative_buckets()[:-1]:
            if count >= rank:
                return lower + (upper - lower) * (rank - below) / (count - below)
            lower, below = upper, count
        return lower


def tallies(counters: Mapping[str, int]) -> dict[str, Tally]:
    """By skill, from counters named as `counts_for` names them."""
    found: dict[str, Tally] = {}
    for name, amount in sorted(counters.items()):
        skill, kind, label = name.split(" ", 2)
        tally = found.setdefault(skill, Tally())
        match kind:
            case "bucket":
                tally.durations[float(label)] += amount
            case "exact":
                tally.durations[bucket_of(int(label))] += amount
                tally.duration_ms += int(label) * amount
            case "duration":
                tally.duration_ms += amount
            case "error":
                tally.errors[label] = amount
            case "cache":
                tally.cache[label] = amount
    return found


def skill_stats(client: Client) -> list[Json]:
    """One entry for each skill that was ever attempted, by name. Rates run from 0 to 1."""
    return [summarise(*pair) for pair in tallies(client.admin.counters()).items()]


def summarise(skill: str, tally: Tally) -> Json:
    invalid = sum(tally.errors[code] for code in VALIDATION_CODES)
    return {
        "name": skill,
        "attempts": tally.attempts,
        "success_rate": (tally.attempts - tally.failures) / tally.attempts,
        "mean_ms": round(tally.duration_ms / tally.attempts),
        "p95_ms": round(tally.quantile_seconds(0.95) * 1000),
        "validation_failure_rate": invalid / tally.attempts,
        "cache_hit_ratio": tally.cache_hit_ratio,
        "errors": dict(tally.errors.most_common()),
    }
