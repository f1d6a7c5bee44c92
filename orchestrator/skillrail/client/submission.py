"""From a request to its plan, and to a run."""

import threading
from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import cache, partial
from pathlib import Path

from skillrail.client.backend import CATALOG_MAX_AGE_SECONDS, Backend
from skillrail.client.inputs import Inputs, split_raw
from skillrail.client.run import Run
from skillrail.engine.permissions import refuse_if_denied
from skillrail.engine.plan import Plan, RunRequest
from skillrail.planning.draft import IncompletePlan
from skillrail.planning.placeholders import stand_in
from skillrail.runs import submit as runs
from skillrail.runs.rollouts import with_rollouts
from skillrail.sdk.durations import seconds_in, time_in
from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import File
from skillrail.sdk.inputs import check_request
from skillrail.sdk.models import Progress
from skillrail.sdk.secrets import masked
from skillrail.sdk.values import Json

#: So that two previews do not each load the encoder.
_previewing = threading.Lock()


def submit(
    backend: Backend,
    request: str | None,
    skills: Sequence[str],
    inputs: Inputs,
    key: runs.Key | None,
    *,
    today: date | None = None,
    is_alert: bool = False,
    confirmed: bool = False,
    at: object = None,
    delay: object = None,
) -> Run:
    check_request(request := (request or "").strip() or None, skills, key.text if key else None)
    starts = _start(backend, at, delay)
    run_id, store = runs.new_run_id(), backend.store
    start = cache(partial(backend.stack.ensure, with_these_settings=True))
    run_request = request_for(
        backend, request, skills, store_inputs(backend, run_id, inputs, start)
    )
    run_request.today, run_request.confirmed = today or run_request.today, confirmed
    run_request.at, run_request.delay = starts
    if is_alert:
        run_request.is_alert, run_request.permissions = True, ["*"]
    try:
        plan = plan_at_once(backend, run_request)
        if plan and not is_alert:  # a dry-run stand-in would swallow an alert
            plan = with_rollouts(plan, backend.catalog, run_id)
            refuse_if_denied(plan, run_request.permissions)
    except Refusal:
        if key:  # a repeat finds its run, whatever has become of the skill since
            backend.stack.ensure(with_worker=False)
            if first := runs.submitted_before(store, run_id, run_request, key):
                return Run(backend, first)
        raise
    start()
    return Run(backend, runs.submit(store, run_id, run_request, plan, key))


def preview(
    backend: Backend,
    request: str | None,
    skills: Sequence[str],
    inputs: Inputs,
    progress: Progress | None = None,
) -> tuple[Plan, Refusal | None]:
    """The plan with its secrets masked, and why it could not run. Stores nothing."""
    check_request(request := (request or "").strip() or None, skills, None)
    given = split_raw(inputs, stand_in, backend.settings.max_file_mb)
    run_request, error = request_for(backend, request, skills, given), None
    try:
        with _previewing:
            plan = plan_at_once(backend, run_request) or backend.planner.plan(run_request, progress)
    except IncompletePlan as incomplete:
        plan, error = incomplete.plan, incomplete
    return plan.model_copy(update={"inputs": masked(plan.inputs)}), error


def request_for(
    backend: Backend, request: str | None, skills: Sequence[str], given: tuple[Json, dict[str, str]]
) -> RunRequest:
    return RunRequest(
        request=request,
        skills=[skills] if isinstance(skills, str) else list(skills),
        inputs=given[0],
        typed=given[1],
        today=backend.settings.today(),
        permissions=backend.permissions,
    )


def plan_at_once(backend: Backend, run_request: RunRequest) -> Plan | None:
    backend.catalog.refresh(CATALOG_MAX_AGE_SECONDS)
    try:
        return backend.planner.plan_at_once(run_request)
    except Refusal:
        if not backend.catalog.refresh():  # a skill may have been added this very second
            raise
        return backend.planner.plan_at_once(run_request)


def store_inputs(
    backend: Backend, run_id: str, inputs: Inputs, start: Callable[[], object] = lambda: None
) -> tuple[Json, dict[str, str]]:
    """`start` is called before Redis is needed to hold a file."""
    payloads = backend.store.payloads

    def store(path: Path) -> File:
        start()
        return payloads.put(run_id, path.name, path)

    def keep(file: File) -> File:
        start()
        if payloads.hold_all(run_id, file.model_dump()):
            raise Refusal(f"{file.name} is not in the file store.", code="FILE_NOT_FOUND")
        return file

    return split_raw(inputs, store, backend.settings.max_file_mb, keep)


def _start(backend: Backend, at: object, delay: object) -> tuple[datetime | None, float | None]:
    if at is not None and delay is not None:
        raise Refusal("A run starts at a time or after a delay.", suggestion="Give only one.")
    try:
        time = None if at is None else time_in(at, backend.settings.timezone)
        return time, None if delay is None else seconds_in(delay)
    except ValueError as error:
        raise Refusal(f"{error}.") from None
