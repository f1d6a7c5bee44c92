"""Runs, in words."""

import json
import shlex
from collections import Counter
from collections.abc import Mapping
from typing import Any

from skillrail.cli.minutes import to_review
from skillrail.cli.output import describe_error, json_text, print_table, say
from skillrail.client.text import duration, local_time, pretty, send_time, wait_in_words

View = Mapping[str, Any]

MAX_BRIEF_CHARS = 300
MAX_LISTED_UNDOS = MAX_LISTED_ACTS = 20
#: In each state.
MAX_LISTED_ITEMS = 50
#: Of an output or an input. The minutes of a long meeting fit.
MAX_SHOWN_CHARS = 30_000


def show_run(run: View) -> None:
    say(f"Run {run['id']}: {state_of(run)}")
    say(f"Request: {run['request'] or ', '.join(run['skills'])}")
    priority = run["priority"] != "normal" and run["priority"]
    for name, fact in {"Labels": labels_of(run), "Key": run["key"], "Priority": priority}.items():
        if fact:
            say(f"{name}: {fact}")
    say()
    for warning in run["warnings"]:
        say(f"Warning: {warning}\n")
    if run["unused"] and not run["confirmation"]:
        say(f"{unused_words(run['unused'])}\n")
    if run["send_at"] and not run["confirmation"]:
        say(f"{send_time(**run['send_at'])}\n")
    if run["steps"]:
        steps, left_out = _some_of(run["steps"])
        rows = [(s["id"], s["state"], s["attempts"] or "", remark(s)) for s in steps]
        print_table(("STEP", "STATE", "ATTEMPTS", ""), rows)
        if left_out:
            counts = ", ".join(f"{count:,} {state}" for state, count in left_out.items())
            say(f"… and more items: {counts}. All of them: skillrail status {run['id']} --json")
        say()
    if acts := [entry for entry in run["history"] if entry["action"] != "submit"]:
        say("\n".join([*map(_what_was_done, acts[-MAX_LISTED_ACTS:]), ""]))
    if run["state"] == "succeeded":
        if run["output"] is not None:
            say(_cut(result_in_words(run["output"]), run["id"]))
    else:
        say(what_next(run))


def _some_of(steps: list[View]) -> tuple[list[View], Counter[str]]:
    """Of items and their steps, only the first in each state; and how many that leaves out."""
    shown, seen = [], Counter[str]()
    for step in steps:
        is_in_item = "[" in step["id"]
        seen[step["state"]] += is_in_item
        if not is_in_item or seen[step["state"]] <= MAX_LISTED_ITEMS:
            shown.append(step)
    return shown, seen - Counter(dict.fromkeys(seen, MAX_LISTED_ITEMS))


def state_of(run: View) -> str:
    return f"{run['state']} (undoing)" if run["undoing"] else str(run["state"])


def labels_of(run: View) -> str:
    return ", ".join(f"{name}={value}" for name, value in run["labels"].items())


def result_in_words(output: View) -> str:
    """A report reads best as it is written; anything else is shown as JSON."""
    report = output.get("markdown") or output.get("text")
    return report.rstrip() if isinstance(report, str) else json_text(output)


def _cut(text: str, run_id: str) -> str:
    if (left := len(text) - MAX_SHOWN_CHARS) <= 0:
        return text
    whole = f"All of it: skillrail status {run_id} --json"
    return f"{text[:MAX_SHOWN_CHARS]}\n… and {left:,} more characters. {whole}"


def _what_was_done(entry: View) -> str:
    options = ", ".join(
        name if value is True else f"{name}: {_brief(value)}"
        for name, value in entry.get("options", {}).items()
    )
    parts = entry["actor"] + ":", entry["action"], entry["step"], options and f"({options})"
    return " ".join(filter(None, (local_time(entry["at"]), *parts)))


def remark(step: View) -> str:
    """The one thing most worth saying of a step."""
    meta = step["meta"]
    if wait := step["waiting_for"]:
        why = f"{step['error']['code']}, " if step["error"] and step["state"] == "retrying" else ""
        return why + wait_in_words(wait)
    if step["state"] == "undone":
        return "taken back"
    if step["state"] == "succeeded" and meta["version"] == "built-in":  # a wait that is over
        received = (step["result"] or {}).get("received")
        return "" if received is None else "received" if received else "timed out"
    if step["state"] == "succeeded":
        marks = ("cached", "degraded", "resolved", "reconciled")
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
        return "\n".join([what_waits(run), "", *_ways_to_decide(run)])
    if state == "sleeping":
        return what_sleeps(run)
    if not run["error"]:
        return run["blocked_reason"] or f"Follow it with: skillrail status {run_id} --wait"
    error = describe_error(run["error"])
    if state == "dead_lettered":
        return f"{error}\nThe run is a dead letter. Details: skillrail dlq list {run_id}"
    if state == "failed" and run["steps"] and "skillrail retry" not in error:
        was_undone = any(step["state"] == "undone" for step in run["steps"])
        kept = "Undone steps will be done afresh" if was_undone else "Finished steps are kept"
        error += f"\n{kept}. Resume with: skillrail retry {run_id}"
    if state == "failed" and run["to_undo"]:
        error += f"\nOr take back what it has done: skillrail cancel {run_id}"
    return error


def what_sleeps(run: View) -> str:
    waits = run["waiting_for"]
    lines = [f"{wait['step']} {wait_in_words(wait)}." for wait in waits]
    for name in dict.fromkeys(wait["signal"] for wait in waits if wait["signal"]):
        lines.append(f"Send it with: skillrail signal {run['id']} {shlex.quote(name)} --data JSON")
    for skill in dict.fromkeys(wait["held_by"] for wait in waits if wait["reason"] == "paused"):
        lines.append(f"Resume it with: skillrail resume {skill}")
    return "\n".join(lines)


def what_is_undone(undos: list[Any], heading: str) -> str:
    lines = [heading]
    for undo in undos[:MAX_LISTED_UNDOS]:
        given = _brief(json.dumps(undo["input"], ensure_ascii=False))
        how = given if undo["sure"] else "(only if the step took effect)"
        lines.append(f"  {undo['step']}, by {undo['skill']} {how}")
    if more := undos[MAX_LISTED_UNDOS:]:
        lines.append(f"  and {len(more)} more")
    return "\n".join(lines)


def _ways_to_decide(run: View) -> list[str]:
    waiting = _waiting(run)
    named = f" --step {shlex.quote(waiting[0]['id'])}" if len(waiting) > 1 else ""
    undone = ", ".join(undo["step"] for undo in run["to_undo"][:MAX_LISTED_UNDOS])
    return [
        f"  skillrail approve {run['id']}{named}    (add -i KEY=VALUE to correct it first)",
        f"  skillrail reject {run['id']}" + (f"    (undoes {undone})" if undone else ""),
        *([f"\nSteps that wait after this one: {len(waiting) - 1}."] if named else []),
    ]


def _waiting(run: View) -> list[View]:
    """Without the `for_each` steps and items that only have the state of a step inside."""
    waiting = [step for step in run["steps"] if step["state"] == "waiting"]
    following = [*(step["id"] for step in waiting[1:]), ""]
    return [
        step
        for step, after in zip(waiting, following, strict=False)
        if not after.startswith((f"{step['id']}[", f"{step['id']}/"))
    ]


def what_waits(run: View) -> str:
    """What a person who approves the run agrees to."""
    if not (step := next(iter(_waiting(run)), None)):
        return "The record of the step that waits is damaged."
    if step["skill"] == "review_minutes" and step.get("input") and not run["confirmation"]:
        return to_review(run["id"], step["input"])
    waits = wait_in_words(step["waiting_for"] or {"reason": "approval", "until": None})
    lines = [f"{step['id']} {waits}, with this input:", ""]
    lines += [
        _cut(f"{name}: {pretty(value)}", run["id"])
        for name, value in (step.get("input") or {}).items()
    ]
    if confirmation := run["confirmation"]:
        for effect in confirmation["later_effects"]:
            lines += ["", f"Approval also lets {effect['id']} run later."]
            lines += [f"  {name}: {_brief(value)}" for name, value in effect["input"].items()]
        lines += ["", unused_words(confirmation["unused"])] if confirmation["unused"] else []
        lines += ["", send_time(**run["send_at"])] if run["send_at"] else []
    return "\n".join(lines)


def unused_words(unused: list[str]) -> str:
    return f"Not used from the request: {', '.join(f'“{words}”' for words in unused)}"


def _brief(value: object) -> str:
    """A text's opening only; a list, such as one of recipients, is given whole."""
    if isinstance(value, str):
        return value if len(value) <= MAX_BRIEF_CHARS else f"{value[:MAX_BRIEF_CHARS]}…"
    return json.dumps(value, ensure_ascii=False)
