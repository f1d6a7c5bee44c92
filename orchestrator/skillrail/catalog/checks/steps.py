"""Keys of a workflow that load, and cannot do what their author meant."""

from collections.abc import Iterator
from datetime import UTC, datetime

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.checks.lint import stray_keyword
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.skill import Skill
from skillrail.catalog.workflow.problems import Problem, Severity, step_path
from skillrail.catalog.workflow.references import is_reference
from skillrail.sdk.durations import duration_or_time


def check_steps(skill: Skill, catalog: Catalog) -> Iterator[Problem]:
    steps = skill.manifest.main_workflow
    for place, step in enumerate(steps):
        for key, severity, code, message in _faults(step, catalog):
            yield skill.problem(step_path(place, key), severity, code, message)
    used = (catalog.skills.get(name) for step in steps for name in step.use)
    may_undo = any(step.undo for step in steps) or any(s and s.kind == "workflow" for s in used)
    if skill.manifest.on_failure == "undo" and not may_undo:
        message = "on_failure has nothing to undo. Give `undo` to the steps that can be taken back."
        yield skill.problem(("on_failure",), "warning", "IGNORED_KEY", message)


def _faults(step: WorkflowStep, catalog: Catalog) -> Iterator[tuple[str, Severity, str, str]]:
    if "max_parallel" in step.model_fields_set and step.for_each is None:
        message = "max_parallel does nothing without `for_each`. Steps run side by side by `needs`."
        yield "max_parallel", "error", "IGNORED_KEY", message
    if astray := stray_keyword(step.signal_schema):
        message = f"schema ignores {astray}: fields go under `properties`."
        yield "schema", "error", "INVALID_SCHEMA", message
    if step.sleep and not is_reference(step.sleep):
        wake = duration_or_time(step.sleep, catalog.settings.timezone)
        if isinstance(wake, datetime) and wake < datetime.now(UTC):
            message = f"{step.sleep} has passed, so the step does not wait. Give a later time."
            yield "sleep", "warning", "PAST_TIME", message
