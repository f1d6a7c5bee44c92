"""`skills new` and `skills crash-test`."""

import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skillrail.cli.confirm import ask
from skillrail.cli.connect import connected, inputs_from
from skillrail.cli.options import AsJson, InputFile, Inputs, SkillName
from skillrail.cli.output import EXIT_FAILED, note, print_json, say
from skillrail.sdk.errors import Refusal

if TYPE_CHECKING:
    from skillrail import Client


def new(
    name: SkillName,
    root: Annotated[
        Path | None, typer.Option("--dir", help="Where; by default, the first of skills_path.")
    ] = None,
    from_run: Annotated[
        str | None, typer.Option(metavar="RUN", help="Make a workflow of that run's plan.")
    ] = None,
    describe: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Have the language model write it.")
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Accept what the model writes, unread.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Start a skill: one that runs at once, with tests; or one from a run, or from words."""
    from skillrail.catalog.catalog import Catalog
    from skillrail.catalog.scaffold import example_files, place_for, write_folder

    with connected(as_json) as client:
        if from_run is not None and describe is not None:
            raise Refusal("A skill comes from a run or from words.", suggestion="Give only one.")
        folder = place_for(name, client.admin.catalog, root)
        if from_run is not None:
            files = {"SKILL.md": client.admin.workflow_from(from_run, folder.name)}
            advice = [
                f"Give it a description of your own, then: skillrail skills show {folder.name}"
            ]
        elif describe is not None:
            files = _agreed(client, folder, describe, yes)
            advice = [f"Test it: pytest {folder}", "Requests find it once its status is active."]
        else:
            files = example_files(folder.name)
            advice = [f"Try it:  skillrail skills call {folder.name} -i text='one two'"]
            advice += [f"Test it: pytest {folder}"]
        write_folder(folder, files)
    if as_json:
        print_json({"name": folder.name, "path": str(folder)})
    else:
        say("\n".join([f"Created {folder}", *advice]))
    if folder not in (skill.folder for skill in Catalog(client.settings).skills.values()):
        note(f"To load it, add {folder.parent} to SKILLRAIL_SKILLS_PATH.")


def crash_test(
    name: SkillName,
    file: InputFile = None,
    inputs: Inputs = None,
    replies: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What its requests are answered with.")
    ] = None,
    _: AsJson = False,
) -> None:
    """Crash a skill at each request and checkpoint, and report what would be sent twice."""
    with connected(as_json=True) as client:
        report = client.admin.crash_test(name, inputs_from(file, inputs), replies, note)
    print_json(report)
    if not report["safe"]:
        raise typer.Exit(EXIT_FAILED)


def _agreed(client: "Client", folder: Path, description: str, yes: bool) -> dict[str, str]:
    """Until then its files are where no worker, check or test would import them."""
    from skillrail.catalog.describe import write_skill
    from skillrail.catalog.scaffold import write_folder

    files = write_skill(folder.name, description, client.settings, note)
    for path, text in files.items():
        note(f"\n----- {path}\n{text.rstrip()}")
    note("\nA model wrote this, and none of it has been run. It would run with your rights.")
    if yes or ask(f"Add it as {folder}?"):
        return files
    write_folder(draft := Path(tempfile.mkdtemp(prefix="skillrail-draft-"), folder.name), files)
    raise Refusal(
        "The skill was not added.",
        code="NOT_CONFIRMED",
        suggestion=f"To add it after all: {shlex.join(['mv', str(draft), str(folder)])}",
    )
