"""`doctor` and `mcp`."""

from typing import Annotated

import typer

from skillrail.cli.connect import connected
from skillrail.cli.options import AsJson
from skillrail.cli.output import EXIT_FAILED, note, print_json, say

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


def mcp() -> None:
    """Serve an agent over MCP, on standard input and output."""
    from skillrail.sdk.packages import require

    with connected(as_json=False) as client:
        require("mcp")
        from skillrail.mcp.server import make_server

        make_server(client).run("stdio")
