"""The counters that each attempt adds to, in the same script that ends it."""

from bisect import bisect_left

#: The upper bounds of the duration histogram. Stored counters are named by them.
BUCKET_SECONDS = (
    *(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600),
    float("inf"),
)
#: An attempt this short is counted under its very duration, which takes one write and not two.
MAX_EXACT_MS = 25


def bucket_of(duration_ms: int) -> float:
    return BUCKET_SECONDS[bisect_left(BUCKET_SECONDS, duration_ms / 1000)]


def counts_for(
    skill: str, duration_ms: int, error_code: str | None, cache_hit: bool | None = None
) -> dict[str, int]:
    """Counters are named "SKILL KIND LABEL". `cache_hit` is None for a skill with no cache."""
    if duration_ms <= MAX_EXACT_MS:
        counts = {f"{skill} exact {duration_ms}": 1}
    else:
        counts = {
            f"{skill} bucket {bucket_of(duration_ms)}": 1,
            f"{skill} duration ms": duration_ms,
        }
    if error_code:
        counts[f"{skill} error {error_code:.100}"] = 1
    if cache_hit is not None:
        counts[f"{skill} cache {'hit' if cache_hit else 'miss'}"] = 1
    return counts
