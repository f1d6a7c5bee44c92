"""What a run is about."""

from functools import partial

from skillrail.engine.state import RunState
from skillrail.sdk.files import files_in
from skillrail.sdk.values import Json
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord


def title_of(run: RunRecord) -> str:
    """Its title, else its request, its file or its skills."""
    if not (run_request := if_readable(lambda: run.run_request)):
        return " → ".join(run.skills) or run.id
    if run_request.is_alert:
        return f"Alert to {run_request.inputs['channel']}"
    said = run.without_secrets(_given_title(run) or run.title or run_request.request)
    return said or file_name_of(run) or " → ".join(run.skills or run_request.skills)


def _given_title(run: RunRecord) -> str:
    """Until the result or a person says otherwise, it outranks one that a step came across."""
    if run.state is RunState.SUCCEEDED or any(step.edits for step in run.steps.values()):
        return ""
    title = (if_readable(lambda: run.inputs) or {}).get("title")
    return title if isinstance(title, str) else ""


def file_name_of(run: RunRecord) -> str:
    return next((file.name for file in files_in(current_inputs(run))), "")


def current_inputs(run: RunRecord) -> Json:
    """With the files that were replaced at a step."""
    inputs = dict(if_readable(lambda: run.inputs) or {})
    for step in run.steps.values():
        edits = if_readable(partial(run.edits_of, step)) if step.edits and not step.parent else None
        inputs |= {k: v for k, v in (edits or {}).items() if k in inputs and any(files_in(v))}
    return inputs
