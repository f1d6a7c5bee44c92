"""Scores `extract_actions`: the draft, or the model that the settings name.

python -m benchmarks.actions [SET]...
SKILLRAIL_LLM__BASE_URL=... SKILLRAIL_LLM__MODEL=... python -m benchmarks.actions
"""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from benchmarks.actions_scoring import Json, Result, score_spoken, score_written
from benchmarks.reference import reference_meetings, reference_set
from skillrail.settings import load_settings
from skillrail.testing import run_skill
from training.corpus import read_meetings

SKILL = Path(__file__).resolve().parents[1] / "skills" / "extract_actions"


SETS: dict[str, Callable[[], Sequence[Json]]] = {
    "held-out": lambda: list(read_meetings("held_out")),
    "meetings": lambda: reference_meetings("meetings"),
    "ami": lambda: reference_meetings("ami/dev"),
}


def minutes_of(meeting: Json) -> Result:
    fields = ("speaker", "text", "start", "end")
    segments = [{field: said.get(field) for field in fields} for said in meeting["utterances"]]
    inputs = {"segments": segments, "date": meeting["date"]}
    return meeting, run_skill(SKILL, inputs, llm=load_settings().llm)


def report_meetings(name: str) -> None:
    meetings = SETS[name]()
    began = time.process_time()
    results = [minutes_of(meeting) for meeting in meetings]
    seconds = time.process_time() - began
    # The draft stands in for a model that fails, and must not earn it any credit.
    failed = [minutes for _, minutes in results if minutes.get("llm_failed")]
    nothing: Json = {"action_items": [], "decisions": []}
    results = [(meeting, nothing if found in failed else found) for meeting, found in results]
    scores = score_spoken(results) if name == "ami" else score_written(results)
    count = scores.pop("actions")
    print(f"{name}: {len(meetings)} meetings, {count} actions, {seconds:.1f} CPU seconds")
    print("  " + ", ".join(f"{key} {value:.2f}" for key, value in scores.items()))
    if failed:
        print(f"  The model failed on {len(failed)} meetings, which count as finding nothing.")


def report_deadlines() -> None:
    from extract_actions.deadlines import resolve

    cases = list(
        map(json.loads, reference_set("meetings/deadlines.jsonl").read_bytes().splitlines())
    )
    days = [resolve(case["text"], date.fromisoformat(case["date"])) for case in cases]
    right = sum((day and str(day)) == case["expect"] for day, case in zip(days, cases, strict=True))
    print(f"deadlines: {right} of {len(cases)}")


def main() -> None:
    known = [*SETS, "deadlines"]
    parser = argparse.ArgumentParser(description="Scores extract_actions.")
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"any of {', '.join(known)}")
    chosen = parser.parse_args().sets or known
    if unknown := set(chosen) - set(known):
        parser.error(f"no such set: {', '.join(unknown)}")
    llm = load_settings().llm
    print(f"Method: the model {llm.model}" if llm.base_url else "Method: the extractive draft")
    for name in chosen:
        if name == "deadlines":
            report_deadlines()
        else:
            report_meetings(name)


if __name__ == "__main__":
    main()
