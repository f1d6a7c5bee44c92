"""`dlq list`, `dlq retry` and `dlq discard`."""

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from skillrail.cli import options
from skillrail.cli.commands.control import Force, Upgrade, end, outcome
from skillrail.cli.connect import connected, inputs_from
from skillrail.cli.format import View
from skillrail.cli.output import EXIT_REFUSED, describe_error, note, print_json, report, say
from skillrail.client.hints import shown
from skillrail.client.text import local_time
from skillrail.sdk.errors import Refusal, Unreadable

if TYPE_CHECKING:
    from skillrail import Client, Run

MAX_INPUT_CHARS = 600
PAGE = 20

app = typer.Typer(help="Dead letters: steps that need a person.", no_args_is_help=True)

OneRun = Annotated[str | None, typer.Argument(metavar="[RUN]", help="Only this run's.")]
Skill = Annotated[str | None, typer.Option("--skill", metavar="NAME", help="Only this skill's.")]
Reason = Annotated[
    str | None, typer.Option(help="outcome_unknown, retries_exhausted or undo_failed.")
]
Everything = Annotated[bool, typer.Option("--all", help="Every dead letter.")]


@app.command("list")
def list_letters(
    run_id: OneRun = None,
    skill: Skill = None,
    reason: Reason = None,
    limit: Annotated[int | None, typer.Option(min=1, help=f"{PAGE}; with --json, all.")] = None,
    offset: Annotated[int, typer.Option(min=0, help="Skip this many.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Show dead letters, each with the commands that settle it."""
    with connected(as_json) as client:
        limit = limit or (None if as_json else PAGE)
        found = client.dead_letters(
            run_id=run_id, skill=skill, reason=reason, limit=limit and limit + 1, offset=offset
        )
    letters = found[:limit]
    report(
        letters, as_json, lambda _: say("\n\n".join(map(_in_words, letters))), "No dead letters."
    )
    if len(found) > len(letters) and not as_json:
        note(f"\nThere are more. For the next page, add --offset {offset + len(letters)}")


@app.command()
def retry(
    run_id: OneRun = None,
    skill: Skill = None,
    reason: Reason = None,
    everything: Everything = False,
    step: options.Step = None,
    inputs: options.Inputs = None,
    force: Force = False,
    upgrade: Upgrade = False,
    as_json: options.AsJson = False,
) -> None:
    """Retry dead letters. Those that may have applied are left alone without --force."""
    with connected(as_json) as client:
        edits = inputs_from(None, inputs)

        def again(run: str, only: str | None) -> "Run":
            return client.retry(run, step=only, inputs=edits, force=force, upgrade=upgrade)

        letters = _chosen(client, run_id, skill, reason, everything)
        # A filter may pick some items of a fan-out and leave others.
        by_item = (skill or reason) and not upgrade
        targets = [(run, step or (item if by_item else None)) for run, item in letters]
        _settle_each(targets, again, as_json, is_single=run_id is not None)


@app.command()
def discard(
    run_id: OneRun = None,
    skill: Skill = None,
    reason: Reason = None,
    everything: Everything = False,
    no_undo: options.NoUndo = False,
    as_json: options.AsJson = False,
) -> None:
    """Give up on dead letters. Their runs are undone, and end as cancelled."""
    with connected(as_json) as client:

        def give_up(run: str, _: str | None) -> "Run":
            return end(client, client.discard, run, no_undo, as_json)

        targets = [(run, None) for run, _ in _chosen(client, run_id, skill, reason, everything)]
        _settle_each(targets, give_up, as_json, is_single=bool(run_id))


def _chosen(
    client: "Client", run_id: str | None, skill: str | None, reason: str | None, everything: bool
) -> list[tuple[str, str]]:
    if not (run_id or skill or reason or everything):
        raise Refusal(
            "Which dead letters?", suggestion="Name a run, or add --skill, --reason or --all."
        )
    letters = client.dead_letters(run_id=run_id, skill=skill, reason=reason)
    if run_id and not letters:
        raise Refusal(
            f"Run {run_id} is {client.get(run_id).state}, and has no such dead letter.",
            code="WRONG_STATE",
            suggestion="See `skillrail dlq list`.",
        )
    return [(letter["run_id"], letter["step"]) for letter in reversed(letters)]


def _settle_each(
    targets: Sequence[tuple[str, str | None]],
    settle: Callable[[str, str | None], "Run"],
    as_json: bool,
    *,
    is_single: bool,
) -> None:
    """One that is refused stops no other."""
    results: list[View] = []
    refused = False
    for run_id, step in dict.fromkeys(targets):
        try:
            run = settle(run_id, step)
        except (Refusal, Unreadable) as refusal:
            if is_single:
                raise
            error = shown(refusal, "terminal")
            note(f"Run {run_id}: {describe_error(error)}")
            results.append({"id": run_id, "error": error})
            refused = True
        else:
            results.append(run.to_dict())
            if not as_json:
                say(outcome(run) if run.is_at_rest else f"Run {run_id}: {run.state}")
    if as_json:
        print_json(results[-1] if is_single else results)
    elif not results:
        note("No dead letters.")
    raise typer.Exit(EXIT_REFUSED if refused else 0)


def _in_words(letter: View) -> str:
    given = json.dumps(letter["input"], ensure_ascii=False)
    if len(given) > MAX_INPUT_CHARS:
        given = f"{given[:MAX_INPUT_CHARS]}… (--json shows all)"
    codes = [attempt["error"]["code"] for attempt in letter["history"] if "error" in attempt]
    facts = {
        "Why": f"{letter['reason']}. {letter['explanation']}",
        "Error": f"{letter['error']['code']}: {letter['error']['message']}",
        "Attempts": f"{letter['attempts']} ({', '.join(codes)})",
        "Input": given,
        "Checkpoints": ", ".join(f"{name} {how}" for name, how in letter["checkpoints"].items()),
        "If it took effect": letter["commands"].get("resolve"),
        "Note": letter["checkpoints"] and "To resolve it ends the step: later parts are not sent.",
        "If it did not": letter["commands"].get("not_applied"),
        "To run it again": letter["commands"]["retry"],
        "To give up": letter["commands"]["discard"],
    }
    head = f"Run {letter['run_id']}, step {letter['step']}, since {local_time(letter['since'])}"
    return "\n".join([head, *(f"  {name + ':':19}{fact}" for name, fact in facts.items() if fact)])
