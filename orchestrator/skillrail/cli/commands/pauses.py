"""`pause` and `resume`."""

from typing import Annotated

import typer

from skillrail.cli import options
from skillrail.cli.connect import connected
from skillrail.cli.format import View
from skillrail.cli.output import print_json, report, say, table
from skillrail.client.text import local_time

_SKILL = typer.Argument(metavar="SKILL", help="A skill or a workflow.")
_PAUSED = """{skill} is paused. Steps that are running will finish, and the others wait.
Resume it with: skillrail resume {skill}"""


def pause(skill: Annotated[str | None, _SKILL] = None, as_json: options.AsJson = False) -> None:
    """Hold a skill's steps on every worker. With no name, list the paused skills."""
    with connected(as_json) as client:
        if skill is None:
            rows = table("SKILL SINCE BY HELD", _row)
            report(client.paused(), as_json, rows, "No skill is paused.")
        else:
            paused = client.pause(skill)
            print_json(paused) if as_json else say(_PAUSED.format_map(paused))


def resume(skill: Annotated[str, _SKILL], as_json: options.AsJson = False) -> None:
    """Let a paused skill's steps go on."""
    with connected(as_json) as client:
        resumed = client.resume(skill)
    print_json(resumed) if as_json else say(f"{resumed['skill']} is not paused. Its steps go on.")


def _row(pause: View) -> list[object]:
    return [pause["skill"], local_time(pause["since"]), pause["by"], pause["held"]]
