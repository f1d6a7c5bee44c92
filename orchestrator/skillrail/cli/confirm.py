"""Asks the person at the terminal whether to go ahead."""

import sys
from typing import TYPE_CHECKING

from skillrail.cli.format import what_waits
from skillrail.cli.output import note

if TYPE_CHECKING:
    from skillrail import Client, Run


def ask_to_confirm(client: "Client", run: "Run") -> "Run | None":
    """The run once it is approved or rejected. None if there is no question, or no answer."""
    if not (run.state == "waiting" and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return None
    view = run.to_dict()
    if not view["confirmation"]:
        return None
    note(f"\n{what_waits(view)}\n")
    if (answer := ask("Go ahead?")) is None:
        return None
    if answer:
        return client.approve(run.id, step=view["confirmation"]["step"])
    return client.reject(run.id)


def ask(question: str) -> bool | None:
    """None if there is no answer."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    try:
        return input().strip().lower() in ("y", "yes", "是")
    except (EOFError, KeyboardInterrupt):
        note("")
        return None
