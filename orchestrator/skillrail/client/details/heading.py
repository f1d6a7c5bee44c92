"""What a run is about."""

from functools import partial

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
    said = run.without_secrets(run.title or run_request.request)
    return said or file_name_of(run) or " → ".join(run.skills or run_request.skills)


def file_name_of(run: RunRecord) -> str:
    return next((file.name for file in files_in(current_inputs(run))), "")


def current_inputs(run: RunRecord) -> Json:
    """With the files that were replaced at a step."""
    inputs = dict(if_readable(lambda: run.inputs) or {})
    for step in run.steps.values():
        edits = if_readable(partial(run.edits_of, step)) if step.edits and not step.parent else None
        inputs |= {k: v for k, v in (edits or {}).items() if k in inputs and any(files_in(v))}
    return inputs
