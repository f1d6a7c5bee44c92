"""`plan` and `eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skillrail.cli.connect import connected, inputs_from
from skillrail.cli.format import View, unused_words
from skillrail.cli.options import AsJson, InputFile, Inputs, Key, Out, Request, Skills, Yes
from skillrail.cli.output import EXIT_REFUSED, describe_error, note, print_table, report, say
from skillrail.client.text import as_lines, send_time

if TYPE_CHECKING:
    from skillrail.client.models import PlanNode

CasesFile = Annotated[Path, typer.Argument(metavar="CASES.jsonl", help="One case a line.")]
Execute = Annotated[
    bool, typer.Option("--execute", help="Also run the plans, side effects and all.")
]
Mermaid = Annotated[bool, typer.Option("--mermaid", help="Print only the graph, as Mermaid.")]


def plan(
    request: Request = None,
    skills: Skills = None,
    file: InputFile = None,
    inputs: Inputs = None,
    key: Key = None,
    yes: Yes = False,
    out: Out = None,
    as_json: AsJson = False,
    mermaid: Mermaid = False,
) -> None:
    """Show the steps that a request would run, and why. Runs nothing."""
    with connected(as_json) as client:
        given, progress = inputs_from(file, inputs), as_lines(note)
        shown = client.plan(
            request, skills=skills or (), inputs=given, confirmed=yes, progress=progress
        )
    report(shown, as_json, _print_mermaid if mermaid else _print_plan)
    if "error" in shown:
        raise typer.Exit(EXIT_REFUSED)


def evaluate(cases_file: CasesFile, execute: Execute = False, as_json: AsJson = False) -> None:
    """Measure how well requests find their skills, over golden cases."""
    with connected(as_json) as client:
        found = client.admin.evaluate(cases_file, execute=execute, progress=as_lines(note))
    report(found, as_json, _print_report)


def _print_plan(shown: View) -> None:
    from skillrail.sdk.files import is_file
    from skillrail.sdk.values import to_json

    say(f"Plan: {' -> '.join(shown['skills'])}")
    say(f"Layer: {shown['layer']}. {shown['reason']}")
    inputs = [
        (name, value["name"] if is_file(value) else to_json(value)[:60], shown["sources"][name])
        for name, value in shown["inputs"].items()
    ]
    _print_steps(shown["graph"])
    _print_section(["INPUT", "VALUE", "FROM"], inputs)
    scores = [(one["skill"], f"{one['score']:.2f}") for one in shown["candidates"]]
    _print_section(["CANDIDATE", "SCORE"], scores)
    if shown["unused"]:
        say(f"\n{unused_words(shown['unused'])}")
    if shown["send_at"]:
        say(f"\n{send_time(**shown['send_at'])}")
    if shown["confirm"]:
        say("So the run would wait for approval before its first effect, unless given --yes.")
    _note_problems(shown)


def _print_steps(graph: list["PlanNode"]) -> None:
    """A plain chain needs no column for needs, and most have none for undo."""
    from skillrail.client.graph import remarks

    ids = [node["id"] for node in graph]
    columns = {"STEP": ids, "SKILL": [node["skill"] or "-" for node in graph]}
    if any(node["needs"] != ids[:place][-1:] for place, node in enumerate(graph)):
        columns["NEEDS"] = [", ".join(node["needs"]) or "-" for node in graph]
    if any(node["undo"] for node in graph):
        columns["UNDO"] = [node["undo"] or "-" for node in graph]
    columns["RUNS"] = ["; ".join(remarks(node)) or "always" for node in graph]
    _print_section(list(columns), list(zip(*columns.values(), strict=True)))


def _print_mermaid(shown: View) -> None:
    say(shown["mermaid"].rstrip())
    _note_problems(shown)


def _note_problems(shown: View) -> None:
    for warning in shown["warnings"]:
        note(f"Warning: {warning}")
    if "error" in shown:
        note(describe_error(shown["error"]))


def _print_report(found: View) -> None:
    def chain(skills: list[str]) -> str:
        return " -> ".join(skills) or "(decline)"

    _print_section(
        ["EXPECTED", "CHOSEN", "MISSED REQUEST"],
        [(chain(m["expect"]), chain(m["chosen"]), m["request"][:80]) for m in found["misses"]],
    )
    _print_section(
        ["EXPECTED", "CONFUSED WITH", "TIMES"],
        [(chain(c["expect"]), chain(c["chosen"]), c["count"]) for c in found["confusions"]],
    )
    _print_section(
        ["FAILED REQUEST", "WHY"],
        [(f["request"][:80], f["why"]) for f in (*found["mismatches"], *found.get("failures", []))],
    )
    figures = [(name, f"{share:.3f}") for name, share in found.items() if isinstance(share, float)]
    _print_section(["MEASURE", f"{found['cases']} CASES"], figures)


def _print_section(header: list[str], rows: list[Any]) -> None:
    if rows:
        say()
        print_table(header, rows)
