"""Reads the keys that other tools also use, in ways of their own.

A key that only describes a skill is dropped with a warning when it makes no sense here. One that
decides how a skill runs is left for the manifest to refuse: a guess there could repeat an effect.
"""

import difflib
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, get_args

from skillrail.catalog.manifest import Manifest, Status
from skillrail.sdk.values import Json
from skillrail.settings import FlowControl, RetryPolicy

_OTHER_NAMES = {
    "parameters_schema": "input_schema",
    "replaced_by": "replacement",
    "superseded_by": "replacement",
}
_KEYS = (*Manifest.model_fields, *_OTHER_NAMES)
_ONLY_OURS = {
    *("main_workflow", "handler", "idempotent"),
    *("input_schema", "parameters_schema", "output_schema"),
}
#: The Agent Skills format's, Claude Code's, and the usual ones of skill directories.
_OTHER_TOOLS_KEYS = {
    *("license", "compatibility", "metadata", "allowed_tools"),
    *("argument_hint", "disable_model_invocation", "user_invocable"),
    *("model", "context", "agent", "hooks"),
    *("author", "tags", "keywords", "homepage", "repository", "source", "title", "display_name"),
}
#: What only a step has, and a workflow has not.
_STEP_KEYS = (
    *RetryPolicy.model_fields,
    *("cache", "keyed_if"),
    *("fallback", "empty_output_policy", "output_aliases"),
)
_SENTENCES = ("description", "when_to_use", "not_for", "examples", "fallback", "owner", "category")
#: The keys whose value may be a bare sentence: ours that hold prose, and all that are not ours.
SENTENCE_KEYS = re.compile(f"(?!({'|'.join(k for k in _KEYS if k not in _SENTENCES)})$).*")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}

Warn = Callable[[str, str], None]


@lru_cache(maxsize=1024)
def spelled_our_way(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key).lower()


def has_our_keys(written: Json) -> bool:
    return any(spelled_our_way(key) in _ONLY_OURS for key in written)


def our_fields(written: Json, warn: Warn, *, is_ours: bool) -> Json:
    """The fields for a `Manifest`. `warn` takes a key and what became of it."""
    fields: Json = {}
    for key, value in written.items():
        if (ours := spelled_our_way(key)) not in _KEYS:
            if meant := _near_miss(ours):
                warn(key, f"is not a key of Skillrail's and is ignored. Did you mean {meant}?")
            elif is_ours and ours not in _OTHER_TOOLS_KEYS and not ours.startswith("x_"):
                warn(key, "is not a key of Skillrail's and is ignored. Your own go under metadata.")
        elif value is not None and (key == ours or ours not in written):
            fields[_OTHER_NAMES.get(ours, ours)] = value
    metadata = written.get("metadata")
    if isinstance(metadata, dict) and isinstance(metadata.get("version"), str):
        fields.setdefault("version", metadata["version"])
    for key, read in _READERS.items():
        if key in fields and (value := read(fields.pop(key))) is not None:
            fields[key] = value
        elif key not in fields and written.get(key):
            warn(key, f"is ignored: Skillrail reads it as {_MEANINGS.get(key, 'text')}")
    if "output" in fields and "main_workflow" not in fields:
        del fields["output"]
        warn("output", "is ignored: Skillrail reads it only as a workflow's output")
    if isinstance(said := fields.get("idempotent"), str):
        fields["idempotent"] = _FLAGS.get(said.lower(), said.lower())
    if fields.get("handler") == "main.py":
        del fields["handler"]
    if not is_ours:
        _keep_valid_limits(fields, warn)
    _keep_skill_dependencies(fields, warn)
    _keep_fallback_rules(fields, warn)
    for key in _STEP_KEYS if "main_workflow" in fields else ():
        if fields.get(key) not in (None, [], {}):
            warn(key, "does nothing on a workflow: give it to the skills that its steps use")
    return fields


def _keep_valid_limits(fields: Json, warn: Warn) -> None:
    for key in FlowControl.model_fields.keys() & fields.keys():
        try:
            FlowControl.model_validate({key: fields[key]})
        except ValueError:
            del fields[key]
            warn(key, "is ignored: Skillrail reads it as {limit, key}, with `per` for a rate")


def _keep_skill_dependencies(fields: Json, warn: Warn) -> None:
    entries = _entries(fields.pop("dependencies", []))
    if "main_workflow" in fields:  # which no other tool has, so a bare name is a skill's
        entries = [{"skill": e} if _is_name(e) else e for e in entries]
    ours = [e for e in entries if isinstance(e, dict) and e.keys() & {"skill", "tool"}]
    fields["dependencies"] = ours
    if len(ours) < len(entries):
        warn(
            "dependencies",
            "has entries that are ignored: a skill is written {skill: NAME}, and packages belong "
            "in requirements.txt",
        )


def _keep_fallback_rules(fields: Json, warn: Warn) -> None:
    entries = _entries(fields.pop("fallback", []))
    fields["fallback"] = [
        {"when": str(e["when"]), "then": e["then"]}
        for e in entries
        if isinstance(e, dict)
        and re.fullmatch(r"[\w.-]+", str(e.get("when", "")), re.ASCII)
        and _is_name(e.get("then"))
    ]
    if len(fields["fallback"]) < len(entries):
        warn("fallback", "is written as prose and will not run: write {when: CODE, then: SKILL}")


def _entries(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _is_name(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[\w-]+", value, re.ASCII) is not None


def _sentences(value: Any) -> list[str] | None:
    sentences = []
    for entry in _entries(value):
        if isinstance(entry, dict) and len(entry) == 1:  # `- Remind me: buy milk`
            [(before, after)] = entry.items()
            entry = after if isinstance(after, dict | list) else f"{before}: {after or ''}"
        if isinstance(entry, dict | list):
            return None
        sentences += [] if entry is None else str(entry).strip().splitlines()
    return sentences


def _paragraph(value: Any) -> str | None:
    sentences = _sentences(value)
    return None if sentences is None else " ".join(sentences)


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _status(value: Any) -> str | None:
    return str(value).lower() if str(value).lower() in get_args(Status) else None


def _environment(value: Any) -> str | None:
    """A misspelling is left for the manifest to refuse."""
    said = str(value).lower()
    return said if difflib.get_close_matches(said, ("shared", "isolated")) else None


def _flag(value: Any) -> bool | None:
    return _FLAGS.get(str(value).lower())


_READERS: dict[str, Callable[[Any], Any]] = {
    "when_to_use": _paragraph,
    "not_for": _sentences,
    "examples": _sentences,
    "status": _status,
    "internal": _flag,
    "environment": _environment,
    **dict.fromkeys(("version", "category", "owner", "replacement"), _text),
}
_MEANINGS = {
    "not_for": "a list of requests",
    "examples": "a list of requests",
    "status": f"one of {', '.join(get_args(Status))}",
    "internal": "true or false",
    "environment": "shared or isolated",
}


@lru_cache(maxsize=1024)
def _near_miss(key: str) -> str | None:
    return next(iter(difflib.get_close_matches(key, _KEYS, cutoff=0.85)), None)
