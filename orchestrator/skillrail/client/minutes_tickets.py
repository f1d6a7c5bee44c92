"""Which action items have a ticket, so that none gets a second unasked."""

from collections.abc import Iterator, Sequence

from skillrail.engine.state import StepState
from skillrail.sdk.errors import Refusal
from skillrail.sdk.minutes.record import ActionItem
from skillrail.sdk.values import Json
from skillrail.store.records import RunRecord

_CREATE = "create_ticket"
#: In place of an id, where the tracker's answer was lost or has yet to come.
_UNKNOWN = "unknown"


def mark_tickets(run: RunRecord, items: Sequence[ActionItem]) -> None:
    """In place: the tickets that this run opened. Later corrections carry them along."""
    marked: set[int] = set()
    for sent, ticket in _opened(run):
        told = " ".join(f"{sent.get('description') or ''}".split("\n\n")[0].split())
        fitting = [i for i in items if " ".join(i.task.split()) in (sent.get("title"), told)]
        fitting.sort(key=lambda i: (i.owner != sent.get("assignee"), id(i) in marked))
        for item in fitting[:1]:
            item.ticket = ticket
            marked.add(id(item))


def refuse_second_tickets(items: Sequence[ActionItem]) -> None:
    if repeats := [f"“{item.task}” (ticket {item.ticket})" for item in items if item.ticket]:
        raise Refusal(
            f"A ticket was already sent for {', '.join(repeats)}, so nothing was done.",
            code="FORCE_REQUIRED",
            suggestion="Change it in the tracker, or force a second one.",
            hints={"add": {"force": True}},
        )


def _opened(run: RunRecord) -> Iterator[tuple[Json, str]]:
    """The input of each ticket that was or may have been opened, with its id."""
    for parent in run.steps.values():
        steps = [step for step in run.items_of(parent) if step.skill == _CREATE]
        if not steps or not (ready := run.as_it_was_ready(parent.id)):
            continue
        inputs, gathered = run.input_of(parent, ready)["items"], run.result_of(parent.id)
        for step in steps:
            assert step.index is not None
            if step.state is StepState.SUCCEEDED:
                result = gathered["items"][step.index] if gathered else run.result_of(step.id)
                yield inputs[step.index], (result or {}).get("ticket_id", _UNKNOWN)
            elif step.applied:
                yield inputs[step.index], _UNKNOWN
