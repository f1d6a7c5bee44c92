"""Scores the minutes of real meetings: the draft's, and beside them a configured model's.

python -m benchmarks.minutes [SET]... [--meetings N]
SKILLRAIL_LLM__BASE_URL=... SKILLRAIL_LLM__MODEL=... python -m benchmarks.minutes
"""

import argparse
import time
from collections.abc import Sequence

from benchmarks.actions import SKILL
from benchmarks.actions_scoring import Json, score_spoken
from benchmarks.minutes_scoring import score_minutes
from benchmarks.reference import reference_meetings
from skillrail.settings import LlmSettings, load_settings
from skillrail.testing import run_skill

SETS = ("icsi", "vcsum", "ami")
_NOTHING: Json = {"summary": ""} | {
    key: [] for key in ("topics", "decisions", "likely_decisions", "action_items")
}


def report(name: str, meetings: Sequence[Json], llm: LlmSettings) -> None:
    began = time.process_time()
    found = [run_skill(SKILL, {"segments": m["utterances"]}, llm=llm) for m in meetings]
    seconds = (time.process_time() - began) / len(meetings)
    # The draft stands in for a model that fails, and must not earn it any credit.
    failures = [bool(minutes.get("llm_failed")) for minutes in found]
    results = [
        (meeting, _NOTHING if failed else minutes)
        for meeting, minutes, failed in zip(meetings, found, failures, strict=True)
    ]
    scores = (
        {"action F1": score_spoken(results)["action F1"]}
        if name == "ami"
        else score_minutes(results)
    )
    figures = ", ".join(f"{key} {value:.3f}" for key, value in scores.items())
    print(f"  {llm.model if llm.base_url else 'draft'}: {figures}, CPU seconds {seconds:.1f}")
    if any(failures):
        print(f"  The model failed on {sum(failures)} meetings, which count as finding nothing.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores the minutes of real meetings.")
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"any of {', '.join(SETS)}")
    parser.add_argument("--meetings", type=int, metavar="N", help="only the first N of each set")
    arguments = parser.parse_args()
    if unknown := set(arguments.sets) - set(SETS):
        parser.error(f"no such set: {', '.join(unknown)}")
    if arguments.meetings is not None and arguments.meetings < 1:
        parser.error("--meetings must be at least 1")
    llm = load_settings().llm
    for name in arguments.sets or SETS:
        meetings = reference_meetings(f"{name}/dev")[: arguments.meetings]
        print(f"{name}: {len(meetings)} meetings")
        for method in (LlmSettings(), llm) if llm.base_url else (llm,):
            report(name, meetings, method)


if __name__ == "__main__":
    main()
