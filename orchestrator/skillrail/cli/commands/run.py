"""`run`, `submit` and `status`."""

import glob
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skillrail.cli import options
from skillrail.cli.confirm import ask_to_confirm
from skillrail.cli.connect import connected, inputs_from, marks_from
from skillrail.cli.format import View, result_in_words, show_run, unused_words, what_next
from skillrail.cli.output import (
    EXIT_FAILED,
    EXIT_NEEDS_A_PERSON,
    EXIT_REFUSED,
    describe_error,
    note,
    print_json,
    say,
)
from skillrail.client.hints import shown
from skillrail.client.text import wait_in_words
from skillrail.sdk.errors import Refusal

if TYPE_CHECKING:
    from skillrail import Client, Run
    from skillrail.sdk.values import Json

EXIT_DETACHED = 130


def run(
    request: options.Request = None,
    skill: options.Skills = None,
    file: options.InputFile = None,
    inputs: options.Inputs = None,
    key: options.Key = None,
    yes: options.Yes = False,
    at: options.At = None,
    delay: options.Delay = None,
    priority: options.Priority = None,
    label: options.Labels = None,
    notify: options.Notify = None,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Submit a run, show its progress, and print the result."""
    with connected(as_json) as client:
        from skillrail.client.files import check_writable

        if out:
            check_writable(out)
        given = inputs_from(file, inputs)
        made = client.submit(
            request,
            skills=skill or (),
            inputs=given,
            key=key,
            confirmed=yes,
            at=at,
            delay=delay,
            **marks_from(priority, label, notify),
        )
        ended = _follow(client, made, out)
        while settled := ask_to_confirm(client, ended):
            ended = _follow(client, settled, out)
        _save(ended, out)
        if (plan := ended.details.plan) and plan.unused and (yes or not plan.confirm):
            note(unused_words(plan.unused))
        if as_json:
            print_json(ended.to_dict())
        elif ended.state == "succeeded":
            say(result_in_words(ended.output or {}))
        else:
            note(what_next(ended.to_dict()))
        raise typer.Exit(_exit_code(ended))


def submit(
    request: options.Request = None,
    skill: options.Skills = None,
    file: options.InputFile = None,
    inputs: options.Inputs = None,
    key: options.Key = None,
    yes: options.Yes = False,
    at: options.At = None,
    delay: options.Delay = None,
    priority: options.Priority = None,
    label: options.Labels = None,
    notify: options.Notify = None,
    each: Annotated[
        str | None, typer.Option(metavar="GLOB", help="One run for each file; quote the pattern.")
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", hidden=True)] = None,
    as_json: options.AsJson = False,
) -> None:
    """Enqueue a run and print its id."""
    with connected(as_json) as client:
        if out:
            note(f"`submit` does not wait. Save the files with: skillrail status RUN --out {out}")
        order: Json = {"skills": skill or (), "confirmed": yes, "at": at, "delay": delay}
        order |= marks_from(priority, label, notify)
        if each is not None:
            if file:
                raise Refusal("--each sets the file of each run.", suggestion="Leave out -f.")
            start = partial(client.admin.submit_in_batch, request=request, **order)
            _submit_each(start, each, inputs, key, as_json)
            return
        given = inputs_from(file, inputs)
        made = client.submit(request, inputs=given, key=key, **order)
        view = made.to_dict()
        _warn([view])
        if start_wait := next((w for w in view["waiting_for"] if w["reason"] == "start"), None):
            note(f"The run {wait_in_words(start_wait)}.")
        if made.details.will_ask:
            note(f"The run will wait before its first effect: skillrail status {made.id} --wait")
        print_json(view) if as_json else say(made.id)


def status(
    run_id: options.RunId,
    wait: Annotated[
        bool, typer.Option("--wait", help="Until the run ends or needs a person.")
    ] = False,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Show a run and its steps."""
    with connected(as_json) as client:
        found = _follow(client, client.get(run_id), out) if wait else client.get(run_id)
        _save(found, out)
        print_json(found.to_dict()) if as_json else show_run(found.to_dict())
        raise typer.Exit(_exit_code(found) if wait else 0)


def _submit_each(
    start: Callable[..., "Run"],
    pattern: str,
    pairs: list[str] | None,
    key: str | None,
    as_json: bool,
) -> None:
    """A file that is refused stops no other. Each run's key is `key` and the file's path."""
    matches = glob.glob(str(Path(pattern).expanduser()), recursive=True)  # noqa: PTH207
    files = sorted(path for match in matches if (path := Path(match)).is_file())
    if not files:
        raise Refusal(f"No file matches {pattern}.", suggestion="Quote it: --each 'calls/*.m4a'.")
    results: list[View] = []
    for file in files:
        own_key = key and f"{key} {file.resolve()}".encode(errors="backslashreplace").decode()
        try:
            made = start(inputs=inputs_from(file, pairs), key=own_key)
        except Refusal as refusal:
            if refusal.code == "ALREADY_SUBMITTED":
                note(f"{file}: {refusal.message}")
                continue
            error = shown(refusal, "terminal")
            note(f"{file}: {describe_error(error)}")
            results.append({"file": str(file), "error": error})
        else:
            results.append({"file": str(file), **made.to_dict()})
            if not as_json:
                say(made.id)
    _warn(results)
    if as_json:
        print_json(results)
    if not all("id" in result for result in results):
        raise typer.Exit(EXIT_REFUSED)


def _warn(runs: Sequence[View]) -> None:
    for warning in dict.fromkeys(one for run in runs for one in run.get("warnings", [])):
        note(f"Warning: {warning}")
    if unused := list(dict.fromkeys(words for run in runs for words in run.get("unused", []))):
        note(unused_words(unused))


def _follow(client: "Client", followed: "Run", out: Path | None) -> "Run":
    from shlex import join

    from skillrail.cli.progress import follow

    try:
        return follow(client, followed)
    except KeyboardInterrupt:
        back = ["skillrail", "status", followed.id, "--wait", *(["--out", str(out)] if out else [])]
        note(f"\nDetached; the run goes on. Come back with:\n  {join(back)}")
        raise typer.Exit(EXIT_DETACHED) from None


def _save(ended: "Run", out: Path | None) -> None:
    if out and ended.state == "succeeded":
        saved = ended.save(out)
        note(f"Saved {', '.join(map(str, saved))}" if saved else "The output has no files to save.")


def _exit_code(ended: "Run") -> int:
    if ended.state in ("waiting", "dead_lettered"):
        return EXIT_NEEDS_A_PERSON
    if ended.state == "failed" and not ended.steps:  # declined, or refused, in planning
        return EXIT_REFUSED
    return 0 if ended.state == "succeeded" else EXIT_FAILED
