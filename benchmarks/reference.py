"""Finds the reference sets, which are kept outside the repository."""

import json
import os
import sys
from pathlib import Path
from typing import Any

REFERENCE_DATA = Path(
    os.environ.get("REFERENCE_DATA", Path(__file__).resolve().parents[2] / "shared" / "data")
)


def reference_set(name: str) -> Path:
    """The set's path. Without the set, the benchmark ends here and says why."""
    path = REFERENCE_DATA / name
    if not path.exists():
        print(f"Skipped: the reference set {name} is not in {REFERENCE_DATA}.", file=sys.stderr)
        sys.exit(0)
    return path


def reference_meetings(name: str) -> list[dict[str, Any]]:
    return [json.loads(path.read_bytes()) for path in sorted(reference_set(name).glob("*.json"))]
