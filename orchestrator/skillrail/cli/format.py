"""Runs, in words."""

import json
from collections.abc import Mapping
from typing import Any

from skillrail.cli.output import describe_error, print_json, print_table, say
from skillrail.client.text import duration, pretty

View = Mapping[str, Any]

MAX_BRIEF_CHARS = 300


def show_run(run: View) -> None:
    say(f"Run {run['id']}: {run['state']}")
    say(f"Request: {run['request'] or ', '.join(run['skills'])}\n")
    for warning in run["warnings"]:
        say(f"Warning: {warning}\n")
    if run["unused"] and not run["confirmation"]:
        say(f"{unused_words(run['unused'])}\n")
    if run["steps"]:
        rows = [(s["id"], s["state"], s["attempts"] or "", remark(s)) for s in run["steps"]]
        print_table(("STEP", "STATE", "ATTEMPTS", ""), rows)
        say()
    if run["state"] == "succeeded":
        if run["output"] is not None:
            show_result(run["output"])
    else:
        say(what_next(run))


def show_result(output: View) -> None:
    """A report reads best as it is written; anything else is shown as JSON."""
    report = output.get("markdown") or output.get("text")
    say(report.rstrip()) if isinstance(report, str) else print_json(output)


def remark(step: View) -> str:
    """The one thing most worth saying of a step."""
    meta = step["meta"]
    if step["state"] == "succeeded":
        marks = ("cached", "degraded", "resolved")
        fallback = [f"by {meta['fallback']}"] if meta.get("fallback") else []
        said = [duration(meta["duration_ms"]), *(mark for mark in marks if meta.get(mark))]
        return ", ".join(said + fallback)
    if progress := step["progress"]:
        share = f"{progress['done'] / progress['total']:.0%}" if progress["total"] else ""
        return f"{progress['label'] or ''} {share}".strip()
    if step["state"] in ("failed", "dead_lettered", "retrying") and step["error"]:
        return str(step["error"]["code"])
    return ""


def what_next(run: View) -> str:
    """For a run that has not succeeded: what is wrong, and the commands that move it on."""
    run_id, state = run["id"], run["state"]
    if state == "waiting":
        return (
            f"{what_waits(run)}\n\n"
            f"  skillrail approve {run_id}    (add -i KEY=VALUE to correct it first)\n"
            f"  skillrail reject {run_id}"
        )
    if not run["error"]:
        return run["blocked_reason"] or f"Follow it with: skillrail status {run_id} --wait"
    error = describe_error(run["error"])
    if state == "dead_lettered":
        return f"{error}\nThe run is a dead letter. Details: skillrail dlq list {run_id}"
    if state == "failed" and run["steps"] and "skillrail retry" not in error:
        return f"{error}\nFinished steps are kept. Resume with: skillrail retry {run_id}"
    return error


def what_waits(run: View) -> str:
    """What a person who approves the run agrees to."""
    if not (step := next((step for step in run["steps"] if step["state"] == "waiting"), None)):
        return "The record of the step that waits is damaged."
    lines = [f"{step['id']} waits for approval, with this input:", ""]
    lines += [f"{name}: {pretty(value)}" for name, value in (step["input"] or {}).items()]
    if confirmation := run["confirmation"]:
        for effect in confirmation["later_effects"]:
            lines += ["", f"Approval also lets {effect['id']} run later."]
            lines += [f"  {name}: {_brief(value)}" for name, value in effect["input"].items()]
        lines += ["", unused_words(confirmation["unused"])]
    return "\n".join(lines)


def unused_words(unused: list[str]) -> str:
    return f"Not used from the request: {', '.join(f'“{words}”' for words in unused)}"


def _brief(value: object) -> str:
    """A text's opening only; a list, such as one of recipients, is given whole."""
    if isinstance(value, str):
        return value if len(value) <= MAX_BRIEF_CHARS else f"{value[:MAX_BRIEF_CHARS]}…"
    return json.dumps(value, ensure_ascii=False)
