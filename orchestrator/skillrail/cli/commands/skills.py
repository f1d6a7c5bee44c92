"""`skillrail skills`: the catalogue."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from skillrail.cli.connect import connected, inputs_from
from skillrail.cli.format import View
from skillrail.cli.options import AsJson, InputFile, Inputs, Out
from skillrail.cli.output import EXIT_FAILED, note, print_json, print_table, say

app = typer.Typer(help="List, try, check and write skills.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The skill's name.")]

MAX_LISTED_DESCRIPTION_CHARS = 90


@app.command("list")
def list_skills(as_json: AsJson = False) -> None:
    """List the skills that are loaded."""
    with connected(as_json) as client:
        catalog = client.admin.catalog
        skills: list[View] = [
            {key: value for key, value in skill.items() if not key.endswith("_schema")}
            | {"path": str(catalog.skills[skill["name"]].folder)}
            for skill in client.skills()
        ]
    if as_json:
        print_json(skills)
    else:
        columns = ("name", "version", "kind", "status")
        rows = ([*(s[key] for key in columns), _shortened(s["description"])] for s in skills)
        print_table([*map(str.upper, columns), "DESCRIPTION"], rows)
    for problem in catalog.problems:
        if problem.severity == "error":
            note(problem)


@app.command()
def show(name: Name, as_json: AsJson = False) -> None:
    """Show what a skill is for, and what it takes and returns."""
    from skillrail.client.skills import details, page

    with connected(as_json) as client:
        skill = client.admin.catalog.get(name)
    if as_json:
        print_json(details(skill))
    else:
        say(page(skill))
    if skill.bad_edit:
        note(f"This is the last good version. {skill.bad_edit}")


@app.command()
def call(
    name: Name, file: InputFile = None, inputs: Inputs = None, out: Out = None, _: AsJson = False
) -> None:
    """Run one skill on the spot, with no Redis and no retries, and print its result as JSON."""
    with connected(as_json=True) as client:
        answer = client.admin.call(name, inputs_from(file, inputs), out, note)
    print_json(answer)
    if "error" in answer:
        raise typer.Exit(EXIT_FAILED)


@app.command()
def new(
    name: Name,
    root: Annotated[
        Path | None, typer.Option("--dir", help="Where; by default, the first of skills_path.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start a skill that runs at once, with a README and three tests."""
    from skillrail.catalog.catalog import Catalog
    from skillrail.catalog.scaffold import scaffold

    with connected(as_json) as client:
        catalog = client.admin.catalog
        folder = scaffold(name, catalog, root)
    if as_json:
        print_json({"name": folder.name, "path": str(folder)})
    else:
        say(f"Created {folder}\nTry it:  skillrail skills call {folder.name} -i text='one two'")
        say(f"Test it: pytest {folder}")
    if (
        found := Catalog(catalog.settings).skills.get(folder.name)
    ) is None or found.folder != folder:
        note(f"To load it, add {folder.parent} to SKILLRAIL_SKILLS_PATH.")


@app.command()
def check(
    relock: Annotated[
        bool, typer.Option("--relock", help="Accept today's schemas into the lock files.")
    ] = False,
    from_models: Annotated[
        bool, typer.Option("--write-schemas", help="Write schema files from pydantic models.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find what would break a run (errors) or mislead the planner (warnings)."""
    from skillrail.catalog.checks.check import full_check, write_schemas

    with connected(as_json) as client:
        catalog = client.admin.catalog
        for path in write_schemas(catalog) if from_models else []:
            note(f"Wrote {path}")
            catalog.refresh()
        problems = full_check(catalog, relock=relock)
    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        print_json({"problems": [problem.as_dict() for problem in problems]})
    else:
        for problem in problems:
            say(problem)
        say(f"Skills: {len(catalog.skills)}. Errors: {errors}. Warnings: {len(problems) - errors}.")
    if errors:
        raise typer.Exit(EXIT_FAILED)


@app.command()
def health(
    names: Annotated[list[str] | None, typer.Argument(help="Only these skills.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check each skill's packages and imports, and run its health_check.py."""
    from skillrail.catalog.checks.health import check_health

    with connected(as_json) as client:
        found = check_health(client.admin.catalog, names or [])
    if as_json:
        print_json([asdict(one) for one in found])
    else:
        rows = ((one.name, "ok" if one.healthy else "FAILED", one.message) for one in found)
        print_table(("NAME", "HEALTH", "DETAIL"), rows)
    if not all(one.healthy for one in found):
        raise typer.Exit(EXIT_FAILED)


@app.command()
def stats(as_json: AsJson = False) -> None:
    """Show each skill's success rate, times and validation failures, over all workers."""
    from skillrail.monitoring.stats import skill_stats

    with connected(as_json) as client:
        found = skill_stats(client)
    if as_json:
        print_json(found)
    elif found:
        rows = [
            (
                skill["name"],
                skill["attempts"],
                f"{skill['success_rate']:.1%}",
                _duration(skill["mean_ms"]),
                _duration(skill["p95_ms"]),
                f"{skill['validation_failure_rate']:.1%}",
            )
            for skill in found
        ]
        print_table(("SKILL", "ATTEMPTS", "SUCCESS", "MEAN", "P95", "INVALID"), rows)
    else:
        note("No skill has run yet.")


def _duration(milliseconds: int) -> str:
    return f"{milliseconds} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def _shortened(text: str) -> str:
    limit = MAX_LISTED_DESCRIPTION_CHARS
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
