"""Writes an error's hints as the commands, routes, calls or tools of the place that shows it.

Only the tables here are templates. An error's own text and a hint's arguments are always data.
"""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, cast

from skillrail.sdk.errors import Hints, SkillrailError

if TYPE_CHECKING:
    from skillrail.client.models import Error

Surface = Literal["terminal", "http", "python", "mcp", "console"]

#: An operator types these at a terminal, wherever the error showed.
_OPERATOR = {
    "worker": "Run `skillrail worker {}`.",
    "doctor": "Run `skillrail doctor {}`.",
    "check": "Run `skillrail skills check`.",
    "health": "See `skillrail skills health`.",
    "resume": "Run `skillrail resume {name}`.",
}
#: `{}` takes the arguments. An action that a surface lacks is left out there.
_SENTENCES: dict[Surface, dict[str, str]] = {
    "terminal": {
        "add": "Add `{}`.",
        "retry": "Retry with `skillrail retry {run} {}`.",
        "resolve": "Resolve with `skillrail resolve {run} {} --output JSON`.",
        "cancel": "Use `skillrail cancel {run}`.",
        "status": "See `skillrail status {run}`.",
        "each": "Use `skillrail submit --each GLOB`.",
        "save": "Use `skillrail status {run} --out DIR`.",
        "logs": "See `skillrail logs {run}`.",
        "minutes": "See `skillrail minutes {run}`.",
        "runs": "See `skillrail runs`.",
        "skills": "See `skillrail skills list`.",
        "skill": "See `skillrail skills show {name}`.",
    },
    "http": {
        "add": "Add `{}`.",
        "retry": "Retry with `POST /runs/{run}/retry {}`.",
        "resolve": "Resolve with `POST /runs/{run}/resolve {}`, adding `output`.",
        "cancel": "Use `POST /runs/{run}/cancel`.",
        "status": "See `GET /runs/{run}`.",
        "logs": "See `/console/runs/{run}`.",
        "minutes": "See `GET /runs/{run}/minutes`.",
        "runs": "See `GET /runs`.",
        "skills": "See `GET /skills`.",
        "skill": "See {name} in `GET /skills`.",
    },
    "python": {
        "add": "Add `{}`.",
        "retry": "Retry with `client.retry({run!r}, {})`.",
        "resolve": "Resolve with `client.resolve({run!r}, output, {})`.",
        "cancel": "Use `client.cancel({run!r})`.",
        "status": "See `client.get({run!r})`.",
        "logs": "See `client.logs({run!r})`.",
        "minutes": "See `client.minutes({run!r})`.",
        "runs": "See `client.runs()`.",
        "skills": "See `client.skills()`.",
        "skill": "See `client.skill({name!r})`.",
    },
    "mcp": {
        "add": "Add `{}`.",
        "status": "Call `get_run` with the id {run}.",
        "minutes": "Call `get_minutes` with the id {run}.",
        "runs": "Call `list_runs`.",
        "skills": "Call `list_skills`.",
        "skill": "Call `get_skill` with the name {name}.",
    },
    "console": {},  # its buttons stand beside the error
}
_FLAGS = {"from_step": "--from", "skills": "--skill", "queue": "-Q"}
#: Arguments that are true by default, and the flag that turns each off.
_OFF_FLAGS = {"undo": "--no-undo", "applied": "--not-applied"}


def advice(suggestion: str, hints: Hints, surface: Surface, run_id: str | None = None) -> str:
    """The suggestion, then a sentence for each hint. With no run, hints about one are left out."""
    sentences = [suggestion]
    for action, given in hints.items():
        arguments = dict(given)
        run, name = arguments.pop("run", None) or run_id, arguments.pop("name", "")
        template = _OPERATOR.get(action) or _SENTENCES[surface].get(action)
        if template and (run or "{run" not in template):
            written = _written(arguments, "terminal" if action in _OPERATOR else surface)
            if not written:
                template = template.replace(", {}", "").replace(" {}", "")
            sentences.append(template.format(written, run=run, name=name))
    return " ".join(sentences)


def shown(
    error: SkillrailError | Mapping[str, Any], surface: Surface, run_id: str | None = None
) -> "Error":
    """A raised or a stored error as users see it: `code`, `message` and `suggestion`."""
    fields = error.as_dict() if isinstance(error, SkillrailError) else dict(error)
    if hints := fields.pop("hints", None):
        fields["suggestion"] = advice(fields["suggestion"], hints, surface, run_id)
        if surface == "terminal" and {"inputs", "files"} & set(hints.get("add", ())):
            # The message of a missing input is documented to name its flag.
            sentence = fields["message"].removesuffix(".") + "."
            fields["message"] = advice(sentence, {"add": hints["add"]}, surface)
    return cast("Error", fields)


def in_words(error: SkillrailError, surface: Surface, run_id: str | None = None) -> str:
    return f"{error.message} {advice(error.suggestion, error.hints, surface, run_id)}"


@contextmanager
def advising(surface: Surface, run_id: str | None = None) -> Iterator[None]:
    """Tells an error's hints which run they are about. Python has no shell to write them later."""
    try:
        yield
    except SkillrailError as error:
        error.hints = {action: {"run": run_id, **given} for action, given in error.hints.items()}
        if surface == "python":
            error.suggestion, error.hints = advice(error.suggestion, error.hints, surface), {}
        raise


def command(name: str, **arguments: object) -> str:
    return " ".join(["skillrail", name, *_flags(arguments)])


def _flags(arguments: Mapping[str, Any]) -> Iterator[str]:
    for name, value in arguments.items():
        flag = _FLAGS.get(name, f"--{name}")
        if name == "inputs":
            yield from (f"-i {shlex.quote(key)}=VALUE" for key in value)
        elif name == "files":
            yield from ("-f PATH" if k == "file" else f"-i {shlex.quote(k)}=@PATH" for k in value)
        elif name in _OFF_FLAGS:
            yield from [] if value else [_OFF_FLAGS[name]]
        elif value is True:
            yield flag
        elif value:
            yield shlex.join([flag, *(value if isinstance(value, list) else [value])])


def _written(arguments: Mapping[str, Any], surface: Surface) -> str:
    if surface == "terminal":
        return " ".join(_flags(arguments))
    fields = {name: value for name, value in arguments.items() if value or name in _OFF_FLAGS}
    inputs = dict.fromkeys(fields.pop("inputs", ()), "VALUE")
    files = dict.fromkeys(fields.pop("files", ()), "PATH")
    if surface == "python":
        pairs = [f"{key!r}: ..." for key in inputs] + [f"{key!r}: Path(...)" for key in files]
        keywords = [f"{name}={value!r}" for name, value in fields.items()]
        return ", ".join([*keywords, f"inputs={{{', '.join(pairs)}}}"] if pairs else keywords)
    if surface == "http" and files:  # which only a form can carry
        return ", ".join([*(f"{k}=@PATH" for k in files), *(f"{k}=VALUE" for k in inputs)])
    fields = {"from" if name == "from_step" else name: value for name, value in fields.items()}
    fields |= {name: given for name, given in (("inputs", inputs), ("files", files)) if given}
    return json.dumps(fields, ensure_ascii=False) if fields else ""
