"""Progress as lines of text, for work that is done on the spot and has no run to follow."""

import time
from collections.abc import Callable

SECONDS_BETWEEN_LINES = 2


def as_lines(tell: Callable[[str], None]) -> Callable[[float, float | None, str | None], None]:
    """Tells of each new label, and of the same one now and then."""
    last, last_at = "", 0.0

    def report(done: float, total: float | None, label: str | None) -> None:
        nonlocal last, last_at
        label, now = label or "Progress", time.monotonic()
        if label != last or now - last_at > SECONDS_BETWEEN_LINES:
            last, last_at = label, now
            tell(f"{label}: {done / total:.0%}" if total else f"{label}…")

    return report
