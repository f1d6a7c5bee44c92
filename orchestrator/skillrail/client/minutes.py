"""Reads and corrects a run's minutes.

Minutes that wait for review are corrected where they wait. Finished ones are laid out again by a
run of `correct_minutes`, whose key is its number and the meeting's first run. So the newest is
found from any of a meeting's runs, and two at the same moment cannot both take one number.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, cast

from pydantic import ValidationError

from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.hints import advice
from skillrail.client.minutes_tickets import mark_tickets, refuse_second_tickets
from skillrail.client.submission import submit
from skillrail.engine.state import RunState, StepState
from skillrail.runs import history
from skillrail.runs.control import change_to, check_edits, wrong_state
from skillrail.runs.submit import Key
from skillrail.sdk.errors import Refusal, Unreadable
from skillrail.sdk.minutes.corrections import Corrections, corrected
from skillrail.sdk.minutes.record import Minutes
from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json, digest
from skillrail.store.messages import Origin
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord

REVIEW, RENDER, CORRECT = "review_minutes", "render_minutes", "correct_minutes"
_ENDED = (RunState.SUCCEEDED, RunState.FAILED, RunState.CANCELLED)
#: What a step sees of the meeting, beside its minutes.
_SOURCES = ("segments", "template", "file", "is_recording", "recording")
#: The inputs with which a correction has effects.
_SENDS = {"channel", "to_open"}


@dataclass(frozen=True)
class _Version:
    """The minutes as one step of one run has them."""

    run: RunRecord
    step: StepRecord
    minutes: Minutes
    segments: list[Json]
    template: Json | str | None
    recording: Json | None

    @property
    def is_in_review(self) -> bool:
        return self.step.skill == REVIEW


def read_minutes(backend: Backend, run: RunRecord) -> models.Minutes:
    version, *_ = _newest(backend, run)
    run, minutes = version.run, version.minutes
    laid_out = {} if version.is_in_review else run.result_of(version.step.id) or {}
    segments = [
        one | {"speaker": minutes.renamed.get(one.get("speaker", ""), one.get("speaker"))}
        for one in version.segments
    ]
    fields = minutes.model_dump(mode="json", include=set(models.Minutes.__annotations__))
    view = fields | {
        "run_id": run.id,
        "in_review": version.is_in_review,
        "title": laid_out.get("title", minutes.title),
        "segments": segments,
        "recording": version.recording,
        "markdown": laid_out.get("markdown"),
        "files": laid_out.get("files", []),
    }
    return cast(models.Minutes, run.masked_output(view))


def later_correction(backend: Backend, run: RunRecord) -> str | None:
    """The id of the run whose minutes stand in place of this one's."""
    with suppress(Refusal, Unreadable):  # no run has minutes any more, or one is damaged
        first, own = _place_of(backend, run)
        if backend.store.run_under(digest(_key(first, own + 1))):
            newest = _newest(backend, run)[0].run
            # The later ones may have failed, or been deleted.
            return newest.id if _place_of(backend, newest)[1] > own else None
    return None


def note_on_corrections(backend: Backend, run: RunRecord) -> str | None:
    if not (later := later_correction(backend, run)):
        return None
    note = f"These minutes were corrected later, in run {later}."
    return advice(note, {"minutes": {}}, backend.surface, run.id)


def correct(
    backend: Backend,
    run: RunRecord,
    corrections: Mapping[str, Any],
    template: object,
    post: Sequence[str],
    tickets: Sequence[str],
    force: bool,
) -> str:
    """Returns the id of the run that holds the corrected minutes."""
    asked = _checked(corrections)
    if not (asked.model_dump(exclude_defaults=True) or template or post or tickets):
        raise Refusal("There is nothing to correct.", suggestion="Give at least one correction.")
    version, first, number = _newest(backend, run)
    minutes, to_open = corrected(version.minutes, asked, tickets)
    if version.is_in_review:
        if template or post or tickets:
            raise wrong_state(
                f"The minutes of run {run.id} wait for review, and are not laid out yet.",
                "Approve them first. Then choose a template, post them or open tickets.",
            )
        _keep_for_review(backend, version, minutes)
        return run.id
    only_lays_out = CORRECT in version.run.skills and not _SENDS & version.run.inputs.keys()
    if version.run.state not in _ENDED and not only_lays_out:
        raise wrong_state(
            f"Run {version.run.id} is {version.run.state}, and may yet send these minutes as "
            "they are.",
            "Let it end, or cancel it. Then correct them, and ask for them to be sent.",
            status={"run": version.run.id},
        )
    if not force:
        refuse_second_tickets(to_open)
    inputs = minutes.model_dump(mode="json") | {
        "corrects": first,
        "correction": number,
        "segments": version.segments,
        "template": template or version.template,
        "recording": version.recording,
        "channel": list(post) or None,
        "to_open": [item.model_dump(mode="json") for item in to_open] or None,
    }
    given = {name: value for name, value in inputs.items() if value is not None}
    try:
        origin = Origin(first, run.owner, history.written(backend.store.actor, "correct"))
        key, labels = Key(_key(first, number), origin=origin), version.run.run_request.labels
        return submit(backend, None, [CORRECT], given, key, labels=labels).id
    except Refusal as refusal:
        if refusal.code != "KEY_REUSED":
            raise
        raise wrong_state(
            "Someone corrected these minutes at the same moment, so nothing was done.",
            "Look at them, then correct them again.",
        ) from None


def _checked(corrections: Mapping[str, Any]) -> Corrections:
    try:
        return Corrections.model_validate(corrections)
    except ValidationError as error:
        takes = ", ".join(Corrections.model_fields)
        raise Refusal(describe(error), suggestion=f"The corrections are {takes}.") from None


def _keep_for_review(backend: Backend, version: _Version, minutes: Minutes) -> None:
    """The step is woken with edits that nobody has approved, so it waits again with them."""
    run, step, store = version.run, version.step, backend.store
    fields = minutes.model_dump(mode="json")
    edits = fields | {"speaker_names": {}, "draft": fields}
    check_edits(run.ready(step.id).contract, run.input_of(step), edits, is_fan_out=False)
    was = version.minutes.model_dump(mode="json")
    changed = {name: value for name, value in fields.items() if value != was[name]}
    change = change_to(store, run, "correct", [step], step.id, changed)
    store.actions.approve(change, step.id, "", edits, None, [])


def _key(first_run: str, number: int) -> str:
    return f"correction {number} of {first_run}"


def _place_of(backend: Backend, run: RunRecord) -> tuple[str, int]:
    """The id of the meeting's first run, and which of its corrections this is: 0 for none."""
    own = run.inputs if CORRECT in run.skills else {}
    first, number = own.get("corrects", run.id), own.get("correction", 0)
    # Anyone can submit such inputs.
    is_true = number and backend.store.run_under(digest(_key(first, number))) == run.id
    return (first, number) if is_true else (run.id, 0)


def _newest(backend: Backend, run: RunRecord) -> tuple[_Version, str, int]:
    """The minutes that stand, the id of the meeting's first run, and its next correction's number.

    A correction that was deleted, or could not be laid out, is passed over.
    """
    store, (first, last) = backend.store, _place_of(backend, run)
    while store.run_under(digest(_key(first, last + 1))):
        last += 1
    ids = (store.run_under(digest(_key(first, number))) for number in range(last, 0, -1))
    runs = (store.find(id) for id in chain(ids, [first]) if id)
    if version := next(filter(None, map(_version_in, filter(None, runs))), None):
        return version, first, last + 1
    raise wrong_state(
        f"Run {run.id} is {run.state}, and has no minutes.",
        "Name a run whose minutes are finished, or wait for review.",
        status={},
    )


def _version_in(run: RunRecord) -> _Version | None:
    nodes = list(run.plan.root.steps()) if run.plan else []
    steps = (run.steps[node.id] for node in reversed(nodes) if node.id in run.steps)
    step = next((step for step in steps if _holds_minutes(run, step)), None)
    if not (step and (ready := run.as_it_was_ready(step.id))):
        return None
    given = run.input_of(step, ready)
    seen = ready.scope.input_for({}, {"properties": {name: {} for name in _SOURCES}}) | given
    recording = seen.get("file") if seen.get("is_recording") else seen.get("recording")
    minutes = Minutes(**given)
    mark_tickets(run, minutes.action_items)
    return _Version(run, step, minutes, seen.get("segments", []), seen.get("template"), recording)


def _holds_minutes(run: RunRecord, step: StepRecord) -> bool:
    if step.total is not None:  # a `for_each` step has many
        return False
    if step.skill == REVIEW:  # between a correction and its next wait, it is queued or running
        is_unapproved = bool(step.edits) and not step.approved and run.state not in _ENDED
        return step.state is StepState.WAITING or (is_unapproved and step.id not in run.settled)
    is_on_its_way = CORRECT in run.skills and not run.state.is_at_rest
    return step.skill == RENDER and (step.state is StepState.SUCCEEDED or is_on_its_way)
