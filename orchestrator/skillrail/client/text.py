"""Values, times and progress as the terminal and the console write them."""

import json
import time
from collections.abc import Callable

SECONDS_BETWEEN_LINES = 2


def pretty(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def duration(milliseconds: float) -> str:
    seconds = milliseconds / 1000
    if seconds < 60:
        return f"{milliseconds:.0f} ms" if seconds < 0.1 else f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s"


def as_lines(tell: Callable[[str], None]) -> Callable[[float, float | None, str | None], None]:
    """For work with no run to follow. Tells of each new label, and of the same now and then."""
    last, last_at = "", 0.0

    def report(done: float, total: float | None, label: str | None) -> None:
        nonlocal last, last_at
        label, now = label or "Progress", time.monotonic()
        if label != last or now - last_at > SECONDS_BETWEEN_LINES:
            last, last_at = label, now
            tell(f"{label}: {done / total:.0%}" if total else f"{label}…")

    return report
