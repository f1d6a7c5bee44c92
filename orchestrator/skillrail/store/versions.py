"""The versions of skills that runs hold, where their copies are, and which are withdrawn."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from skillrail.catalog.workflow.contract import BUILT_IN
from skillrail.engine.plan import Plan
from skillrail.sdk.values import Json, to_json

#: The rank of a client's copy. Any worker's is higher.
OFFERED = -1


@dataclass(frozen=True)
class Copy:
    """A version's folder in the file store."""

    sha256: str
    #: What it is kept under, and the id that follows from that.
    name: str
    file: str
    #: When it was edited, in milliseconds, or `OFFERED`. The highest is kept.
    rank: int


@dataclass(frozen=True)
class Withdrawal:
    at: int
    by: str


@dataclass(frozen=True)
class Held:
    """Each version is written "SKILL VERSION"."""

    copies: dict[str, Copy | None]
    withdrawn: dict[str, Withdrawal]
    #: Differs whenever `copies` does.
    changed: str | None = None


class Versions:
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def held(self, before: Held | None = None) -> Held:
        found = self._call("read/versions", unless_changed=before and before.changed)
        return _held(found, before.copies if before and "held" not in found else None)

    def some(self, versions: Sequence[str], project: str | None = None) -> Held:
        return _held(self._call("read/versions", only=versions, of_project=project))

    def with_runs(self, *, fail_fast: bool = False) -> tuple[Held, Counter[str]]:
        """Also how many runs hold each."""
        found, runs = self._call("read/versions", fail_fast, with_lists=True), Counter[str]()
        for versions, count in dict(found["lists"]).items():
            runs.update(dict.fromkeys(json.loads(versions), int(count)))
        return _held(found), runs

    def store(self, version: str, copy: Copy) -> None:
        self._call("store_version", version=version, copy=copy)

    def hold(self, run_id: str, plan: Plan) -> None:
        self._call("hold_versions", run=run_id, versions=to_json(versions_in(plan)))

    def withdraw(self, version: str, by: str) -> None:
        self._call("withdraw", version=version, by=by)

    def restore(self, version: str) -> None:
        self._call("withdraw", version=version)


def versions_in(plan: Plan) -> list[str]:
    """Of every skill that it may call: fallbacks, undo steps and those of items too."""
    nodes = (node for step in plan.root.all_steps() for node in (step, step.undo) if node)
    skills = (skill for node in nodes for choice in node.choices for skill in choice.callables())
    return sorted({f"{s.name} {s.version}" for s in skills if s.version != BUILT_IN})


def _held(found: Json, copies: dict[str, Copy | None] | None = None) -> Held:
    if copies is None:
        written = {name: json.loads(one).get("copy") for name, one in dict(found["held"]).items()}
        copies = {name: copy and Copy(**copy) for name, copy in written.items()}
    withdrawn = json.loads(found.get("withdrawn", "{}"))
    return Held(copies, {k: Withdrawal(**v) for k, v in withdrawn.items()}, found.get("changed"))
