"""`retry`, `resolve`, `cancel`, `approve`, `reject` and `signal`. Each returns at once."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skillrail.cli import options
from skillrail.cli.commands.bulk import act_on_all, the_one
from skillrail.cli.connect import connected, filters_from, inputs_from
from skillrail.cli.format import state_of, what_is_undone, what_next
from skillrail.cli.output import note, print_json, say
from skillrail.sdk.errors import Refusal

if TYPE_CHECKING:
    from skillrail import Client, Run

Force = Annotated[
    bool, typer.Option("--force", help="Repeat a non-idempotent step that may have applied.")
]
Upgrade = Annotated[bool, typer.Option("--upgrade", help="Take today's skill versions.")]


def retry(
    run_id: options.OneRun = None,
    from_step: Annotated[
        str | None, typer.Option("--from", metavar="STEP", help="Run again from this step on.")
    ] = None,
    step: options.Step = None,
    file: options.InputFile = None,
    inputs: options.Inputs = None,
    force: Force = False,
    upgrade: Upgrade = False,
    everything: options.Everything = False,
    state: options.State = None,
    skill: options.OfSkill = None,
    label: options.HasLabels = None,
    key: options.HasKey = None,
    search: options.Search = None,
    since: options.Since = None,
    until: options.Until = None,
    priority: options.HasPriority = None,
    yes: options.NoQuestion = False,
    as_json: options.AsJson = False,
) -> None:
    """Resume a run where it stopped; with --all, each failed run and dead letter."""
    with connected(as_json) as client:
        edits, filters = (
            inputs_from(file, inputs),
            filters_from(state, skill, label, key, search, since, until, priority),
        )
        if not (run_id := the_one(run_id, everything, filters)):
            if edits or from_step or step:
                raise Refusal("--from, --step, -f and -i are for one run.", suggestion="Name it.")
            return act_on_all(client, "retry", filters, yes, as_json, force=force, upgrade=upgrade)
        run = client.retry(
            run_id, from_step=from_step, step=step, inputs=edits, force=force, upgrade=upgrade
        )
        return _report(run, as_json)


def resolve(
    run_id: options.RunId,
    output: Annotated[
        str | None, typer.Option(metavar="JSON", help="What the step would have returned.")
    ] = None,
    not_applied: Annotated[
        bool, typer.Option("--not-applied", help="It did not take effect.")
    ] = False,
    step: options.Step = None,
    as_json: options.AsJson = False,
) -> None:
    """Record whether a dead-lettered step took effect, and go on."""
    with connected(as_json) as client:
        suggestion = f"`skillrail dlq list {run_id}` shows a command to fill in."
        result = _read_json("--output", output, suggestion)
        _report(client.resolve(run_id, result, step=step, applied=not not_applied), as_json)


def cancel(
    run_id: options.OneRun = None,
    no_undo: options.NoUndo = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what it would undo.")
    ] = False,
    everything: options.Everything = False,
    state: options.State = None,
    skill: options.OfSkill = None,
    label: options.HasLabels = None,
    key: options.HasKey = None,
    search: options.Search = None,
    since: options.Since = None,
    until: options.Until = None,
    priority: options.HasPriority = None,
    yes: options.NoQuestion = False,
    as_json: options.AsJson = False,
) -> None:
    """End a run: stop its running steps, and undo the finished ones that can be."""
    with connected(as_json) as client:
        filters = filters_from(state, skill, label, key, search, since, until, priority)
        if not (run_id := the_one(run_id, everything, filters)):
            act_on_all(client, "cancel", filters, yes, as_json, dry_run, undo=not no_undo)
            return
        if not dry_run:
            _report(end(client, client.cancel, run_id, no_undo, as_json), as_json)
            return
        undos = [] if no_undo else client.get(run_id).to_dict(with_results=False)["to_undo"]
        if as_json:
            print_json({"id": run_id, "to_undo": undos})
        else:
            say(what_is_undone(undos, "It would undo:") if undos else "It would undo nothing.")


def approve(
    run_id: options.RunId,
    step: options.Step = None,
    inputs: options.Inputs = None,
    as_json: options.AsJson = False,
) -> None:
    """Let a waiting step run; -i corrects its input first."""
    with connected(as_json) as client:
        _report(client.approve(run_id, step=step, inputs=inputs_from(None, inputs)), as_json)


def reject(
    run_id: options.RunId, no_undo: options.NoUndo = False, as_json: options.AsJson = False
) -> None:
    """End a run that waits for approval, and undo its finished steps."""
    with connected(as_json) as client:
        _report(end(client, client.reject, run_id, no_undo, as_json), as_json)


def signal(
    run_id: options.RunId,
    name: Annotated[str, typer.Argument(metavar="NAME", help="What a step has as `wait_for`.")],
    data: Annotated[str | None, typer.Option(metavar="JSON", help="For the step's output.")] = None,
    key: Annotated[str | None, typer.Option(help="A repeat with this key counts once.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Send a signal to a run. It is kept if no step waits for it yet."""
    with connected(as_json) as client:
        sent = _read_json("--data", data, """Write it as --data '{"paid": true}'.""")
        _report(client.signal(run_id, name, sent, key=key), as_json)


def end(
    client: "Client", how: Callable[..., "Run"], run_id: str, no_undo: bool, as_json: bool
) -> "Run":
    """Cancels, rejects or discards, and says what becomes of the steps that have an undo."""
    undos = client.get(run_id).to_dict(with_results=False)["to_undo"]
    run = how(run_id, undo=not no_undo)
    if undos:
        heading = "Not undone:" if no_undo else "To undo, in this order:"
        (note if as_json else say)(what_is_undone(undos, heading))
    return run


def _read_json(flag: str, written: str | None, suggestion: str) -> Any:
    from pydantic_core import from_json

    try:
        return None if written is None else from_json(written, allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        raise Refusal(f"{flag} is not JSON: {error}", suggestion=suggestion) from error


def _report(run: "Run", as_json: bool) -> None:
    print_json(run.to_dict()) if as_json else say(outcome(run))


def outcome(run: "Run") -> str:
    view = run.to_dict(with_results=False)
    head = f"Run {run.id}: {state_of(view)}"
    if run.state == "dead_lettered" and view["undoing"]:
        return f"{head}\n{what_next(view)}"
    return head if run.is_at_rest else f"{head}. Follow it with: skillrail status {run.id} --wait"
