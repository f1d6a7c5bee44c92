"""`minutes` and `correct`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skillrail.cli import options
from skillrail.cli.connect import connected
from skillrail.cli.format import what_next
from skillrail.cli.minutes import outline
from skillrail.cli.output import EXIT_FAILED, EXIT_NEEDS_A_PERSON, note, print_json, say
from skillrail.sdk.errors import Refusal

if TYPE_CHECKING:
    from skillrail import Client


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


Many = list[str] | None


def minutes(
    run_id: options.RunId, out: options.Out = None, as_json: options.AsJson = False
) -> None:
    """Show a run's minutes as last corrected, with an id for each item."""
    with connected(as_json) as client:
        found = client.minutes(run_id)
        if out:
            _save(client, found["run_id"], out)
        print_json(found) if as_json else say(outline(found))


def correct(
    run_id: options.RunId,
    rename: Annotated[Many, _option("OLD=NEW", "Rename a speaker, or merge two.")] = None,
    owner: Annotated[Many, _option("ITEM=NAME", "Change an action's owner.")] = None,
    due: Annotated[Many, _option("ITEM=DATE", "Change an action's deadline.")] = None,
    reword: Annotated[Many, _option("ITEM=TEXT", "Change an item, or a topic's title.")] = None,
    move: Annotated[Many, _option("ITEM=TOPIC", "Put an item under another topic.")] = None,
    add_action: Annotated[Many, _option("TEXT", "Add an action item.")] = None,
    add_decision: Annotated[Many, _option("TEXT", "Add a decision.")] = None,
    confirm: Annotated[Many, _option("ITEM", "Make a likely decision a decision.")] = None,
    drop: Annotated[Many, _option("ITEM", "Remove an item or a topic.")] = None,
    title: Annotated[str | None, _option("TEXT", "The title of the minutes.")] = None,
    date: Annotated[str | None, _option("YYYY-MM-DD", "The day of the meeting.")] = None,
    summary: Annotated[str | None, _option("TEXT", "The summary.")] = None,
    template: Annotated[str | None, _option("NAME", "Another template; @PATH is a file.")] = None,
    post: Annotated[Many, _option("CHANNEL", "Post the corrected minutes.")] = None,
    ticket: Annotated[Many, _option("ITEM", "Open a ticket for an action item.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Even if it has a ticket.")] = False,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Correct minutes that are finished or wait for review. Nothing is sent unasked.

    An ITEM is an id that `skillrail minutes RUN` shows, such as A2, or words that only one item
    has. Options may be repeated.
    """
    with connected(as_json) as client:
        from skillrail.cli.progress import follow
        from skillrail.client.files import check_writable
        from skillrail.client.inputs import as_raw_input

        if out:
            check_writable(out)
        corrections = {
            "speaker_names": _pairs("--rename", rename),
            "owner": _pairs("--owner", owner),
            "due": _pairs("--due", due),
            "reword": _pairs("--reword", reword),
            "move": _pairs("--move", move),
            "add_action": add_action or [],
            "add_decision": add_decision or [],
            "confirm": confirm or [],
            "drop": drop or [],
            "title": title,
            "date": date,
            "summary": summary,
        }
        layout = as_raw_input(template)
        made = client.correct(
            run_id,
            corrections,
            template=layout if isinstance(layout, Path) else template,
            post=post or (),
            tickets=ticket or (),
            force=force,
        )
        run = follow(client, made)
        found = client.minutes(run.id)
        is_done = run.state == "succeeded"
        if as_json:
            print_json(run.to_dict())
        elif is_done:
            say(outline(found))
            listed = (step["result"] for step in run.steps if step["skill"] == "list_tickets")
            for tickets in filter(None, listed):
                say(f"\nTickets opened\n{tickets['text']}")
        else:
            (say if found["in_review"] else note)(what_next(run.to_dict()))
        if out and is_done:
            _save(client, run.id, out)
        elif out and found["in_review"]:
            note("There are no files to save until the minutes are approved.")
        elif is_done:
            note(f"Save the files with: skillrail minutes {run_id} --out DIR")
        if not (is_done or found["in_review"]):
            raise typer.Exit(EXIT_NEEDS_A_PERSON if run.state == "dead_lettered" else EXIT_FAILED)


def _pairs(flag: str, written: Many) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in written or []:
        key, equals, value = (pair if "=" in pair else pair.replace("＝", "=")).partition("=")
        if not equals or pairs.setdefault(key, value) != value:
            raise Refusal(
                f"{flag} names {key} twice." if equals else f"{flag} {pair!r} has no `=`.",
                suggestion="Write it as --owner A2=Ana, or --rename 'Speaker 1=Ana'.",
            )
    return pairs


def _save(client: "Client", run_id: str, out: Path) -> None:
    saved = client.save_minutes(run_id, out)
    note(f"Saved {', '.join(map(str, saved))}" if saved else "The minutes are not laid out yet.")
