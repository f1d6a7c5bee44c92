"""`doctor`, `skills stats` and `mcp`."""

from typing import Annotated

import typer

from skillrail.cli.connect import connected
from skillrail.cli.options import AsJson
from skillrail.cli.output import EXIT_FAILED, note, print_json, print_table, say

_INDENT = " " * len("WARNING  schedules  ")


def doctor(
    download: Annotated[
        bool, typer.Option("--download", help="Fetch the models that are missing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check Redis, the file store, workers, skills, models, channels and schedules."""
    from skillrail.monitoring.doctor import examine

    findings = []
    for finding in examine(download=download, tell=note):
        findings.append(finding)
        if not as_json:
            status = finding["status"] if finding["status"] == "ok" else finding["status"].upper()
            say(f"{status:7}  {finding['area']:9}  {finding['message']}")
            if finding["suggestion"]:
                say(f"{_INDENT}What to do: {finding['suggestion']}")
    statuses = [finding["status"] for finding in findings]
    if as_json:
        print_json({"ok": "error" not in statuses, "checks": findings})
    else:
        say(f"Errors: {statuses.count('error')}. Warnings: {statuses.count('warning')}.")
    if "error" in statuses:
        raise typer.Exit(EXIT_FAILED)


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


def mcp() -> None:
    """Serve an agent over MCP, on standard input and output."""
    from skillrail.mcp.server import make_server

    with connected(as_json=False) as client:
        make_server(client).run("stdio")


def _duration(milliseconds: int) -> str:
    return f"{milliseconds} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"
