"""The skills of the chaos run that have limits, and the check that those held."""

import json
import shutil
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from tests.cluster import Cluster

RATE, PER_SECONDS = 3, 1.0

# While it runs, a skill notes the time again and again. So a killed one shows when it last ran.
_SKILL = """
import json, threading, time
from . import plain

def run(params, ctx):
    is_over, began = threading.Event(), time.monotonic()

    def note():
        turn = ["NAME", params["customer"], began, time.monotonic()]
        with open("LOG", "a") as log:
            log.write(json.dumps(turn) + "\\n")

    def keep_noting():
        while not is_over.wait(0.05):
            note()

    note()
    (noting := threading.Thread(target=keep_noting)).start()
    try:
        return plain.run(params, ctx)
    finally:
        is_over.set()
        noting.join()
        note()
"""


@dataclass(frozen=True, order=True)
class Turn:
    began: float
    last_seen: float
    skill: str
    customer: int


class LimitWatch:
    """Adds `one_each`, which is `post` under `concurrency`, and `paced`, `ticket` under a rate."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._log = cluster, cluster.folder / "turns.jsonl"
        self._log.touch()
        self._add("one_each", "post", concurrency={"limit": 1, "key": "customer"})
        rate = {"limit": RATE, "per": PER_SECONDS}
        self._add("paced", "ticket", idempotent="keyed", rate_limit=rate)

    def turns(self) -> list[Turn]:
        last = {(s, c, began): at for s, c, began, at in map(json.loads, self._lines())}
        return sorted(Turn(began, at, *whose) for (*whose, began), at in last.items())

    def violations(self) -> int:
        found = [*overlaps(turns := self.turns()), *bursts(turns)]
        for turn in found:
            print(f"  over a limit: {turn}")
        return len(found)

    def _lines(self) -> list[str]:
        return self._log.read_text().splitlines()

    def _add(self, name: str, like: str, **manifest: object) -> None:
        folder = self._cluster.skills / name
        shutil.copytree(self._cluster.skills / like, folder, ignore=lambda *_: ["SKILL.md"])
        plain = (folder / "main.py").rename(folder / "plain.py").read_text()
        code = _SKILL.replace("NAME", name).replace("LOG", str(self._log))
        code += "\nfrom .plain import reconcile\n" if "def reconcile" in plain else ""
        self._cluster.add_skill(name, code, root=None, reconcile_after=2, **manifest)


def overlaps(turns: list[Turn]) -> list[Turn]:
    """The turns of `one_each` that began while another for that customer still ran."""
    by_customer = defaultdict(list)
    for turn in (turn for turn in turns if turn.skill == "one_each"):
        by_customer[turn.customer].append(turn)
    pairs = (pair for theirs in by_customer.values() for pair in pairwise(theirs))
    return [later for first, later in pairs if later.began < first.last_seen]


def bursts(turns: list[Turn]) -> list[Turn]:
    """The turns of `paced` that began too soon.

    One that was let in just before Redis went down begins after it is back, together with those of
    the next period. So the check is for more than two periods' worth within one.
    """
    paced = [turn for turn in turns if turn.skill == "paced"]
    pairs = zip(paced, paced[2 * RATE :], strict=False)
    return [later for first, later in pairs if later.began - first.began < PER_SECONDS]
