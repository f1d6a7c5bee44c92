"""`retry`, `resolve`, `cancel`, `approve` and `reject`. Each returns at once."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from skillrail.cli import options
from skillrail.cli.connect import connected, inputs_from
from skillrail.cli.output import print_json, say
from skillrail.sdk.errors import Refusal

if TYPE_CHECKING:
    from skillrail import Run

Force = Annotated[
    bool, typer.Option("--force", help="Repeat a non-idempotent step that may have applied.")
]
Upgrade = Annotated[bool, typer.Option("--upgrade", help="Take today's skill versions.")]


def retry(
    run_id: options.RunId,
    from_step: Annotated[
        str | None, typer.Option("--from", metavar="STEP", help="Run again from this step on.")
    ] = None,
    step: options.Step = None,
    file: options.InputFile = None,
    inputs: options.Inputs = None,
    force: Force = False,
    upgrade: Upgrade = False,
    as_json: options.AsJson = False,
) -> None:
    """Resume a run where it stopped."""
    with connected(as_json) as client:
        edits = inputs_from(file, inputs)
        run = client.retry(
            run_id, from_step=from_step, step=step, inputs=edits, force=force, upgrade=upgrade
        )
        _report(run, as_json)


def resolve(
    run_id: options.RunId,
    output: Annotated[str, typer.Option(metavar="JSON", help="What the step would have returned.")],
    step: options.Step = None,
    as_json: options.AsJson = False,
) -> None:
    """Record that a dead-lettered step did take effect, and go on."""
    with connected(as_json) as client:
        try:
            result = json.loads(output)
        except (ValueError, RecursionError) as error:
            raise Refusal(
                f"--output is not JSON: {error}",
                suggestion=f"`skillrail dlq list {run_id}` shows a command to fill in.",
            ) from error
        _report(client.resolve(run_id, result, step=step), as_json)


def cancel(run_id: options.RunId, as_json: options.AsJson = False) -> None:
    """End a run, and stop its running step."""
    with connected(as_json) as client:
        _report(client.cancel(run_id), as_json)


def approve(
    run_id: options.RunId,
    step: options.Step = None,
    inputs: options.Inputs = None,
    as_json: options.AsJson = False,
) -> None:
    """Let a waiting step run; -i corrects its input first."""
    with connected(as_json) as client:
        _report(client.approve(run_id, step=step, inputs=inputs_from(None, inputs)), as_json)


def reject(run_id: options.RunId, as_json: options.AsJson = False) -> None:
    """End a run that waits for approval."""
    with connected(as_json) as client:
        _report(client.reject(run_id), as_json)


def _report(run: "Run", as_json: bool) -> None:
    if as_json:
        print_json(run.to_dict())
    elif run.is_at_rest:
        say(f"Run {run.id}: {run.state}")
    else:
        say(f"Run {run.id}: {run.state}. Follow it with: skillrail status {run.id} --wait")
