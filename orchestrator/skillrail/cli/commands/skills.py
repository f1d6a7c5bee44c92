"""`skillrail skills`: the catalogue."""

from dataclasses import asdict
from typing import Annotated

import typer

from skillrail.cli.commands import authoring, deploying
from skillrail.cli.connect import connected, inputs_from
from skillrail.cli.format import View
from skillrail.cli.options import AsJson, InputFile, Inputs, Out, SkillName
from skillrail.cli.output import EXIT_FAILED, note, print_json, report, say, table
from skillrail.client.text import duration

app = typer.Typer(help="List, try, check and write skills.", no_args_is_help=True)

MAX_LISTED_DESCRIPTION_CHARS = 90


@app.command("list")
def list_skills(as_json: AsJson = False) -> None:
    """List the skills that are loaded, and the old versions that runs still hold."""
    with connected(as_json) as client:
        catalog, old = client.admin.catalog, client.admin.old_versions()
        skills: list[View] = [
            {key: value for key, value in skill.items() if not key.endswith("_schema")}
            | {"path": str(catalog.skills[skill["name"]].folder)}
            | {"old_versions": [v for v in old if v["skill"] == skill["name"] and not v["current"]]}
            for skill in client.skills()
        ]
    report(skills, as_json, table("NAME VERSION KIND STATUS DESCRIPTION", _row), "No skills.")
    if old and not as_json:
        say("\nOld versions that runs still hold, and withdrawn ones:")
        deploying.print_versions(old)
    for problem in catalog.problems:
        if problem.severity == "error":
            note(problem)


@app.command()
def show(name: SkillName, as_json: AsJson = False) -> None:
    """Show what a skill is for, and what it takes and returns."""
    from skillrail.client.skills import details, page

    with connected(as_json) as client:
        skill = client.admin.catalog.get(name)
    print_json(details(skill)) if as_json else say(page(skill))
    if skill.bad_edit:
        note(f"This is the last good version. {skill.bad_edit}")


@app.command()
def call(
    name: SkillName,
    file: InputFile = None,
    inputs: Inputs = None,
    out: Out = None,
    _: AsJson = False,
) -> None:
    """Run one skill on the spot, with no Redis and no retries, and print its result as JSON."""
    with connected(as_json=True) as client:
        answer = client.admin.call(name, inputs_from(file, inputs), out, note)
    print_json(answer)
    if "error" in answer:
        raise typer.Exit(EXIT_FAILED)


app.command()(authoring.new)
app.command("crash-test")(authoring.crash_test)
app.command()(deploying.install)
app.command()(deploying.prune)
app.command()(deploying.versions)
app.command()(deploying.withdraw)
app.command()(deploying.restore)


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
    rows = table("NAME HEALTH DETAIL", _health_row)
    report([asdict(one) for one in found], as_json, rows, "No skills.")
    if not all(one.healthy for one in found):
        raise typer.Exit(EXIT_FAILED)


@app.command()
def stats(as_json: AsJson = False) -> None:
    """Show each skill's success rate, times and validation failures, over all workers."""
    from skillrail.monitoring.stats import skill_stats

    with connected(as_json) as client:
        found = skill_stats(client)
    rows = table("SKILL ATTEMPTS SUCCESS MEAN P95 INVALID", _stats_row)
    report(found, as_json, rows, "No skill has run yet.")


def _row(skill: View) -> list[object]:
    text, limit = skill["description"], MAX_LISTED_DESCRIPTION_CHARS
    text = text if len(text) <= limit else f"{text[: limit - 1]}…"
    return [skill["name"], skill["version"], skill["kind"], skill["status"], text]


def _health_row(health: View) -> list[object]:
    verdict = "FAILED" if not health["healthy"] else "not set up" if health["setup"] else "ok"
    return [health["name"], verdict, health["message"] or health["setup"]]


def _stats_row(skill: View) -> list[object]:
    success, invalid = (f"{skill[key]:.1%}" for key in ("success_rate", "validation_failure_rate"))
    times = map(duration, (skill["mean_ms"], skill["p95_ms"]))
    return [skill["name"], skill["attempts"], success, *times, invalid]
