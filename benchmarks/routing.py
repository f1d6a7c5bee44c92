"""How well, and how fast, requests find their skills with no language model.

python -m benchmarks.routing [quality] [spelling] [speed]
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Any
from unittest import mock

import yaml

from benchmarks.reference import reference_set
from skillrail.catalog.catalog import Catalog
from skillrail.engine.plan import RunRequest
from skillrail.planning.cases import read_cases
from skillrail.planning.evaluate import evaluate
from skillrail.planning.planner import Planner
from skillrail.planning.retrieval.encoder import MODEL_FILES
from skillrail.sdk.errors import Refusal
from skillrail.sdk.models import fetch_model
from skillrail.settings import LlmSettings, Settings

SETS = ["metatool", "clinc150", "crosswoz"]
GOLDEN = Path(__file__).resolve().parents[1] / "tests" / "golden"
MEASURES = ["top1", "recall_at_5", "selection_accuracy", "decline_precision", "decline_recall"]
LARGE_CATALOGUE = 1000
TIMED_REQUESTS = 150


def planner_for(skills: Sequence[dict[str, Any]], folder: Path) -> Planner:
    """Writes each skill as a SKILL.md, so that they take the way that a user's take."""
    for skill in skills:
        (folder / skill["name"]).mkdir(parents=True)
        frontmatter = yaml.safe_dump(skill, allow_unicode=True)
        (folder / skill["name"] / "SKILL.md").write_text(
            f"---\n{frontmatter}---\nDo it.\n", "utf-8"
        )
    return Planner(Catalog(Settings(builtin_skills=False, skills_path=[folder], llm=LlmSettings())))


def measure(planner: Planner, cases: Path) -> dict[str, Any]:
    return evaluate(read_cases(cases), planner, date.today(), None, _quietly)


def quality(scratch: Path) -> None:
    print(f"{'set':10}", *MEASURES, "cpu_seconds")
    built_in = Planner(Catalog(Settings(skills_path=[], llm=LlmSettings())))
    trials = [(name, built_in, GOLDEN / f"{name}.jsonl") for name in ("tuning", "held_out")]
    for name in SETS:
        cases = reference_set(f"routing/{name}") / "dev.jsonl"
        trials.append((name, planner_for(_skills_of(name), scratch / name), cases))
    for name, planner, cases in trials:
        started = time.process_time()
        report = measure(planner, cases)
        figures = (f"{report[measure]:<{len(measure)}.3f}" for measure in MEASURES)
        print(f"{name:10}", *figures, f"{time.process_time() - started:.0f}", flush=True)


def spelling(scratch: Path) -> None:
    """The same, as an install without the extra `planning` does it."""
    with mock.patch("skillrail.planning.planner.missing_extra", return_value=("planning",)):
        quality(scratch / "spelling")


def speed(scratch: Path) -> None:
    """The three catalogues, repeated under new names, against the library's own `encode`."""
    from sentence_transformers import SentenceTransformer

    pool = [skill for name in SETS for skill in _skills_of(name)]
    skills = [pool[i % len(pool)] | {"name": f"skill_{i}"} for i in range(LARGE_CATALOGUE)]
    planner = planner_for(skills, scratch / "large")
    folder = fetch_model(Settings().planning.encoder, MODEL_FILES, _quietly)
    encoder = SentenceTransformer(str(folder), device="cpu")

    def plan(request: str) -> None:
        try:
            planner.plan(RunRequest(request=request, today=date.today()))
        except Refusal:
            return

    plan("warm up")
    encoder.encode("warm up")
    for name in SETS:
        cases = read_cases(reference_set(f"routing/{name}") / "dev.jsonl")[:TIMED_REQUESTS]
        pairs = [(_cpu(plan, case.request), _cpu(encoder.encode, case.request)) for case in cases]
        ours, peer = zip(*pairs, strict=True)
        print(
            f"{name}: a plan over {LARGE_CATALOGUE:,} skills "
            f"takes {1000 * statistics.median(ours):.0f} ms; "
            f"to one encoder call, median {statistics.median(ours) / statistics.median(peer):.2f}, "
            f"mean {sum(ours) / sum(peer):.2f}"
        )
    chain = RunRequest(
        skills=["skill_1", "skill_2", "skill_3"], inputs={"n": 1}, today=date.today()
    )
    named = statistics.median(_cpu(planner.plan_at_once, chain) for _ in range(1000))
    print(f"a named chain of three: {1000 * named:.2f} ms")


def _skills_of(name: str) -> list[dict[str, Any]]:
    return list(json.loads((reference_set(f"routing/{name}") / "skills.json").read_bytes()))


def _cpu(call: Callable[[Any], object], argument: object) -> float:
    started = time.process_time()
    call(argument)
    return time.process_time() - started


def _quietly(*_: object) -> None:
    pass


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ["quality", "spelling", "speed"]:
            {"quality": quality, "spelling": spelling, "speed": speed}[part](Path(scratch))
