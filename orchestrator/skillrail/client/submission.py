"""From a request to its plan, and to a run."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial
from pathlib import Path

from skillrail.client.backend import CATALOG_MAX_AGE_SECONDS, Backend
from skillrail.client.filters import Labels, checked_labels, checked_priority
from skillrail.client.inputs import Inputs, split_raw
from skillrail.client.run import Run
from skillrail.engine.permissions import refuse_if_denied
from skillrail.engine.plan import Plan, RunRequest
from skillrail.planning.draft import IncompletePlan
from skillrail.planning.placeholders import stand_in
from skillrail.runs import submit as runs
from skillrail.runs.rollouts import with_rollouts
from skillrail.sdk import tracing
from skillrail.sdk.durations import seconds_in, time_in
from skillrail.sdk.errors import Refusal, Unavailable
from skillrail.sdk.files import File
from skillrail.sdk.inputs import check_request
from skillrail.sdk.models import Progress
from skillrail.sdk.secrets import masked
from skillrail.sdk.values import Json
from skillrail.settings import canonical_name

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
    priority: str | None = None,
    labels: Labels = None,
    notify: str | Sequence[str] | None = None,
    traceparent: str | None = None,
    actor: str | None = None,
) -> Run:
    check_request(request := (request or "").strip() or None, skills, key.text if key else None)
    options = _start(backend, at, delay) | {
        "confirmed": confirmed,
        "priority": checked_priority(priority or "normal"),
        "labels": checked_labels(labels),
        "notify": _channels(backend, notify),
        "key": key.text if key else None,
        "actor": actor or backend.store.actor,
        **({"today": today} if today else {}),
        **({"is_alert": True, "permissions": ["*"]} if is_alert else {}),
    }
    run_id, made, has_files = runs.new_run_id(), None, False
    start = cache(partial(backend.stack.ensure, with_these_settings=True))

    def before_a_file() -> None:
        nonlocal has_files
        has_files = True
        start()

    try:
        with tracing.span("submit", "PRODUCER", tracing.callers(traceparent)) as span:
            given = store_inputs(backend, run_id, inputs, before_a_file)
            options["traceparent"] = span.traceparent
            run_request = request_for(backend, request, skills, given).model_copy(update=options)
            made = _plan_and_create(backend, run_id, run_request, key, start)
            span.set(skillrail__run__id=made)
    except Refusal:
        made = ""
        raise
    finally:
        if has_files and made not in (None, run_id):  # or they would outlast a deleted first run
            with suppress(Unavailable):
                backend.store.release_files(run_id)
    return Run(backend, made)


def _plan_and_create(
    backend: Backend,
    run_id: str,
    run_request: RunRequest,
    key: runs.Key | None,
    start: Callable[[], object],
) -> str:
    try:
        plan = plan_at_once(backend, run_request)
        if plan and not run_request.is_alert:  # a dry-run stand-in would swallow an alert
            plan = with_rollouts(plan, backend.catalog, run_id)
            refuse_if_denied(plan, run_request.permissions)
    except Refusal:
        if key:  # a repeat finds its run, whatever has become of the skill since
            backend.stack.ensure(with_worker=False)
            if first := runs.submitted_before(backend.store, run_id, run_request, key):
                return first
        raise
    start()
    made = runs.submit(backend.store, run_id, run_request, plan, key)
    if plan:
        backend.offers.make(plan, backend.catalog)
    return made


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
    known = backend.catalog.skills
    try:
        return backend.planner.plan_at_once(run_request)
    except Refusal:
        # A skill may have been added this very second, which another thread may be first to see.
        if not backend.catalog.refresh() and backend.catalog.skills is known:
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
        if not backend.may_use(file.sha256) or payloads.hold_all(run_id, file.model_dump()):
            raise Refusal(f"{file.name} is not in the file store.", code="FILE_NOT_FOUND")
        return file

    return split_raw(inputs, store, backend.settings.max_file_mb, keep)


def _channels(backend: Backend, notify: str | Sequence[str] | None) -> list[str]:
    names = list(map(canonical_name, [notify] if isinstance(notify, str) else notify or []))
    if names and not backend.may("chat.send"):
        raise Refusal(
            "To notify a channel needs the permission chat.send, which was not granted.",
            code="PERMISSION_DENIED",
            suggestion="Add it to the setting `permissions`, or to those of the caller's token.",
        )
    for name in names:
        if name not in (channels := backend.settings.channels):
            raise Refusal(
                f"No channel is named {name!r:.60}. Known: {', '.join(channels) or 'none'}.",
                code="UNKNOWN_CHANNEL",
                suggestion="Add it under `channels` in the settings, here and for the workers.",
            )
    return list(dict.fromkeys(names))


def _start(backend: Backend, at: object, delay: object) -> Json:
    if at is not None and delay is not None:
        raise Refusal("A run starts at a time or after a delay.", suggestion="Give only one.")
    try:
        time = None if at is None else time_in(at, backend.settings.timezone)
        return {"at": time, "delay": None if delay is None else seconds_in(delay)}
    except ValueError as error:
        raise Refusal(f"{error}.") from None
