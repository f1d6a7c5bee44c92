"""`skillrail skills install`, `prune`, `versions`, `withdraw` and `restore`."""

from collections.abc import Iterable
from typing import Annotated

import typer

from skillrail.cli.connect import connected
from skillrail.cli.format import View
from skillrail.cli.options import AsJson, SkillName
from skillrail.cli.output import EXIT_FAILED, describe_error, note, print_json, report, say, table

Version = Annotated[str, typer.Argument(help="As in its manifest.")]

_WITHDRAWN = """{skill} {version} is withdrawn. Runs that hold it: {runs}.
Its running steps will finish, and the others wait.
Move a run on with: skillrail retry RUN --upgrade
Take this back with: skillrail skills restore {skill} {version}"""


def install(
    names: Annotated[list[str] | None, typer.Argument(help="Only these skills.")] = None,
    as_json: AsJson = False,
) -> None:
    """Build the environments of isolated skills on this machine, with uv."""
    with connected(as_json) as client:
        results = client.admin.install(names or [], note)
    rows = table(
        "NAME VERSION ENVIRONMENT", lambda one: [one["name"], one["version"], one["state"]]
    )
    report(results, as_json, rows, "No skill is isolated.")
    errors = [result["error"] for result in results if result["error"]]
    for error in () if as_json else errors:
        note(describe_error(error))
    if errors:
        raise typer.Exit(EXIT_FAILED)


def prune(as_json: AsJson = False) -> None:
    """Delete this machine's environments that no skill uses and no run holds."""
    with connected(as_json) as client:
        deleted = client.admin.prune_environments()
    print_json({"deleted": deleted}) if as_json else say(f"Environments deleted: {len(deleted)}.")


def versions(as_json: AsJson = False) -> None:
    """List the versions that runs hold, and those that are withdrawn."""
    with connected(as_json) as client:
        report(client.versions(), as_json, print_versions, "No run holds a version.")


def withdraw(name: SkillName, version: Version, as_json: AsJson = False) -> None:
    """Start no more steps on one version of a skill."""
    with connected(as_json) as client:
        changed = client.withdraw(name, version)
    print_json(changed) if as_json else say(_WITHDRAWN.format_map(changed))


def restore(name: SkillName, version: Version, as_json: AsJson = False) -> None:
    """Let the steps of a withdrawn version go on."""
    with connected(as_json) as client:
        changed = client.restore(name, version)
    print_json(changed) if as_json else say(f"{changed['skill']} {version} is not withdrawn.")


def print_versions(found: Iterable[View]) -> None:
    table("SKILL VERSION RUNS STATE", _row)(found)


def _row(one: View) -> list[object]:
    state = "current" if one["current"] else "stored" if one["stored"] else "not stored"
    state = f"withdrawn by {one['by']}" if one["withdrawn"] else state
    return [one["skill"], one["version"], one["runs"], state]
