"""Measures the planner against golden cases."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from skillrail.engine.plan import Plan, RunRequest
from skillrail.planning.cases import Case
from skillrail.planning.draft import Declined, IncompletePlan
from skillrail.planning.planner import Planner
from skillrail.sdk.errors import Refusal, SkillError
from skillrail.sdk.files import File
from skillrail.sdk.models import Progress
from skillrail.sdk.schemas import violation
from skillrail.sdk.values import Json, to_json

#: Runs a request with its inputs, and returns the run's last state and its output.
Execute = Callable[[str, Json], tuple[str, Any]]

MOST_CONFUSED = 10


@dataclass(frozen=True)
class Outcome:
    case: Case
    #: None when the request was declined.
    plan: Plan | None
    #: The skills from likeliest to least, before any declining.
    ranking: list[str]
    #: Why the plan cannot run as it is.
    refusal: str | None = None

    @property
    def chosen(self) -> list[str]:
        return self.plan.skills if self.plan else []

    @property
    def is_right(self) -> bool:
        return self.chosen == self.case.expect

    @property
    def wrong_inputs(self) -> Json:
        """What the plan has for each input that is not as expected."""
        inputs = self.plan.inputs if self.plan else {}
        expected = self.case.expect_inputs or {}
        return {
            k: inputs.get(k) for k, v in expected.items() if _listed(inputs.get(k)) != _listed(v)
        }

    @property
    def confirms_as_expected(self) -> bool:
        """A request that is refused neither waits nor goes through."""
        confirm = self.plan.confirm if self.plan and not self.refusal else None
        return self.case.expect_confirm in (None, confirm)


def evaluate(
    cases: Sequence[Case],
    planner: Planner,
    today: date,
    execute: Execute | None,
    progress: Progress,
) -> Json:
    run_requests = [_run_request(case, today) for case in cases]
    planner.prepare([case.request for case in cases], progress)
    outcomes = [
        _outcome(case, run_request, planner)
        for case, run_request in zip(cases, run_requests, strict=True)
    ]
    report = selection_report(outcomes) | _understanding_report(outcomes)
    return report | (_execution_report(outcomes, execute) if execute else {})


def selection_report(outcomes: Sequence[Outcome]) -> Json:
    in_scope = [outcome for outcome in outcomes if outcome.case.expect]
    misses = [outcome for outcome in outcomes if not outcome.is_right]
    pairs = Counter((tuple(miss.case.expect), tuple(miss.chosen)) for miss in misses)
    return {
        "cases": len(outcomes),
        "selection_accuracy": _share([outcome.is_right for outcome in outcomes]),
        "top1": _share([o.ranking[:1] != [] and o.ranking[0] in o.case.expect for o in in_scope]),
        "recall_at_5": _share([set(o.case.expect) <= set(o.ranking[:5]) for o in in_scope]),
        "decline_precision": _share([not o.case.expect for o in outcomes if not o.chosen]),
        "decline_recall": _share([not o.chosen for o in outcomes if not o.case.expect]),
        "misses": [
            {"request": miss.case.request, "expect": miss.case.expect, "chosen": miss.chosen}
            for miss in misses
        ],
        "confusions": [
            {"expect": list(expect), "chosen": list(chosen), "count": count}
            for (expect, chosen), count in pairs.most_common(MOST_CONFUSED)
        ],
    }


def _understanding_report(outcomes: Sequence[Outcome]) -> Json:
    mismatches = []
    for outcome in outcomes:
        case, plan = outcome.case, outcome.plan
        whys = [
            f"{name} is {to_json(value)}, not {to_json((case.expect_inputs or {})[name])}"
            for name, value in outcome.wrong_inputs.items()
        ]
        if not outcome.confirms_as_expected:
            goes = (
                f"it waits on {', '.join(plan.unused) or 'its time'}"
                if plan and plan.confirm
                else "it goes ahead"
            )
            whys.append(f"it is refused: {outcome.refusal}" if outcome.refusal else goes)
        mismatches += [{"request": case.request, "why": why} for why in whys]
    with_inputs = [o for o in outcomes if o.case.expect_inputs is not None]
    with_confirm = [o for o in outcomes if o.case.expect_confirm is not None]
    return {
        "input_accuracy": _share([not outcome.wrong_inputs for outcome in with_inputs]),
        "confirm_accuracy": _share([outcome.confirms_as_expected for outcome in with_confirm]),
        "mismatches": mismatches,
    }


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _run_request(case: Case, today: date) -> RunRequest:
    """Choosing looks only at a file's name, so the file need not exist."""
    inputs = {
        name: File(name=v.name, size=0, sha256="0" * 64, uri="").model_dump()
        if isinstance(v, Path)
        else v
        for name, v in case.inputs.items()
    }
    return RunRequest(request=case.request, inputs=inputs, today=today)


def _outcome(case: Case, run_request: RunRequest, planner: Planner) -> Outcome:
    refusal = None
    try:
        plan = planner.plan(run_request)
    except IncompletePlan as incomplete:  # a missing input is not a decline
        plan, refusal = incomplete.plan, incomplete.message
    except Declined as declined:
        return Outcome(case, None, [c.skill for c in declined.candidates], declined.message)
    ranking = [*plan.skills, *(candidate.skill for candidate in plan.candidates)]
    if plan.layer == "recall":  # an added producer, or a later step, was not ranked first
        ranking = ranking[len(plan.skills) :][:1] + ranking
    return Outcome(case, plan, list(dict.fromkeys(ranking)), refusal)


def _execution_report(outcomes: Sequence[Outcome], execute: Execute) -> Json:
    """A wrongly chosen chain fails unrun, since it may have side effects."""
    succeeded, conformed, failures = [], [], []
    for outcome in (o for o in outcomes if o.case.expect and not o.case.expect_confirm):
        case, state, output = outcome.case, "not run: other skills or inputs were chosen", None
        try:
            if outcome.is_right and not outcome.wrong_inputs and outcome.confirms_as_expected:
                state, output = execute(case.request, case.inputs)
        except (Refusal, SkillError) as error:
            state = f"refused: {error.message}"
        succeeded.append(state == "succeeded")
        misfit = violation(output, case.output_schema or {}) if succeeded[-1] else None
        if case.output_schema is not None:
            conformed.append(succeeded[-1] and not misfit)
        if misfit or not succeeded[-1]:
            failures.append({"request": case.request, "why": misfit or state})
    return {
        "execution_success": _share(succeeded),
        "schema_conformance": _share(conformed),
        "failures": failures,
    }


def _share(verdicts: Sequence[bool]) -> float:
    """With nothing to judge, nothing went wrong."""
    return sum(verdicts) / len(verdicts) if verdicts else 1.0
