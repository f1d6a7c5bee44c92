"""`delete`, and `retry` and `cancel` with `--all`."""

from typing import TYPE_CHECKING, Any

import typer

from skillrail.cli import options
from skillrail.cli.confirm import ask
from skillrail.cli.connect import connected, filters_from
from skillrail.cli.output import EXIT_REFUSED, describe_error, note, print_json, say
from skillrail.sdk.errors import Refusal

if TYPE_CHECKING:
    from skillrail import Client
    from skillrail.client.bulk import Action
    from skillrail.client.filters import Filters


def delete(
    run_id: options.OneRun = None,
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
    """Remove an ended run for good, with the files that only it holds."""
    with connected(as_json) as client:
        filters = filters_from(state, skill, label, key, search, since, until, priority)
        if not (run_id := the_one(run_id, everything, filters)):
            return act_on_all(client, "delete", filters, yes, as_json)
        run = client.get(run_id)
        if run.state in ("succeeded", "failed", "cancelled") and not yes:
            _agree(f"Delete run {run_id} for good?")
        client.delete(run_id)
        return (
            print_json({"id": run_id, "state": "deleted"})
            if as_json
            else say(f"Run {run_id}: deleted")
        )


def the_one(run_id: str | None, everything: bool, filters: "Filters") -> str | None:
    """The run that is named, or None for `--all`."""
    if run_id is not None and (everything or filters):
        raise Refusal(
            "A run is named, so --all and filters do not apply.",
            suggestion="Give one or the other.",
        )
    if not (run_id or everything):
        raise Refusal("Which runs?", suggestion="Name one, or add --all, with any filters.")
    return run_id


def act_on_all(
    client: "Client",
    action: "Action",
    filters: "Filters",
    yes: bool,
    as_json: bool,
    dry_run: bool = False,
    **how: Any,
) -> None:
    """Only on the runs that were counted."""
    outcomes = client.bulk(action, dry_run=True, **filters)
    ids = [outcome["id"] for outcome in outcomes]
    count = f"{len(ids):,} run{'' if len(ids) == 1 else 's'}"
    note(f"{count} to {action}.")
    if ids and not dry_run:
        if not yes:
            _agree(f"{action.capitalize()} {count}?")
        outcomes = client.bulk(action, ids=ids, state=filters.get("state"), **how)
    for outcome in outcomes:
        if "error" in outcome:
            note(f"Run {outcome['id']}: {describe_error(outcome['error'])}")
        elif not as_json:
            say(outcome["id"] if dry_run else f"Run {outcome['id']}: {outcome['state']}")
    if as_json:
        print_json(outcomes)
    if refused := sum("error" in outcome for outcome in outcomes):
        note(f"{refused:,} of {count} refused.")
        raise typer.Exit(EXIT_REFUSED)


def _agree(question: str) -> None:
    if not ask(question):
        raise Refusal(
            "Nothing was done.", code="NOT_CONFIRMED", suggestion="Answer y, or add --yes."
        )
