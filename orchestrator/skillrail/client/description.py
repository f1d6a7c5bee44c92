"""A plan as `plan --json` prints it."""

from skillrail.catalog.workflow.contract import Node
from skillrail.client import models
from skillrail.engine.plan import Plan


def describe(plan: Plan) -> models.Plan:
    return {
        "skills": plan.skills,
        "steps": [{"id": step.id, "skill": step.choices[0].name} for step in plan.root.steps()],
        "conditions": {step.id: said for step in plan.root.steps() if (said := _condition(step))},
        "inputs": plan.inputs,
        "reason": plan.reason,
        "layer": plan.layer,
        "candidates": [candidate.model_dump() for candidate in plan.candidates],
        "sources": plan.sources,
        "warnings": plan.warnings,
        "unused": plan.unused,
        "confirm": plan.confirm,
    }


def _condition(step: Node) -> str:
    tests = {"when": step.when, "unless": step.unless}
    return ", ".join(f"{word} {test}" for word, test in tests.items() if test is not None)
