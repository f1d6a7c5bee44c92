"""Fills in a Jinja template. As a script it does so under limits, from JSON on standard input.

It imports nothing of ours, so that it starts quickly.
"""

import difflib
import json
import re
import resource
import sys
import traceback
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from jinja2 import (
    FileSystemLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
    meta,
    nodes,
)
from jinja2.ext import Extension
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

LAYOUTS = Path(__file__).with_name("layouts")
MAX_CPU_SECONDS = 5
MAX_MEMORY_MB = 512
MAX_OUTPUT_CHARS = 1_000_000

# An underscore inside a word, as in SPEAKER_00, is no markup and stays readable.
_MARKUP = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|^[-+=>#]|#(?=#*$)", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)", re.MULTILINE)
_ENTITY = re.compile(r"&(?=#?\w+;)")
_TAG = re.compile(r"\{%.*?%\}|\{#.*?#\}")
_CLOSING_TAG = re.compile(r"(?<![-+])(?=[%#]\}$)")


class _TagLines(Extension):
    """A line that holds only tags leaves no blank line. Any other keeps its line break."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return "".join(
            f"{_CLOSING_TAG.sub('+', line) if _TAG.sub('', line).strip() else line.strip()}\n"
            for line in re.split(r"\r\n?|\n", source)
        )


class _Unknown(StrictUndefined):
    @property
    def _undefined_message(self) -> str:
        if self._undefined_hint or not isinstance(self._undefined_obj, dict):
            return super()._undefined_message
        return _no_such("field", str(self._undefined_name), self._undefined_obj)


def as_text(value: object) -> Markup:
    """Markdown that shows the value as it is. A macro's output is Markdown already."""
    if isinstance(value, Markup):
        return value
    text = "" if value is None else str(value)
    text = _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
    # Not `\<`, which some renderers print as a backslash and a live tag.
    return Markup(_ENTITY.sub("&amp;", text).replace("<", "&lt;"))


_JINJA = ImmutableSandboxedEnvironment(
    loader=FileSystemLoader(LAYOUTS),
    extensions=[_TagLines],
    undefined=_Unknown,
    autoescape=True,
    finalize=as_text,
    trim_blocks=True,
)
_JINJA.filters |= {"e": as_text, "escape": as_text}


def fill_built_in(name: str, variables: Mapping[str, Any]) -> str:
    return _JINJA.get_template(f"{name}.md.j2").render(variables)


def _fill(source: str, variables: Mapping[str, Any]) -> str:
    # Also in a branch that this meeting does not take.
    tree = _JINJA.parse(source)
    unknown = meta.find_undeclared_variables(tree) - variables.keys()
    unknown -= {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
    for name in tree.find_all(nodes.Name):
        if name.name in unknown:
            raise TemplateSyntaxError(_no_such("variable", name.name, variables), name.lineno)
    parts, size = [], 0
    for part in _JINJA.from_string(source).generate(variables):
        if (size := size + len(part)) > MAX_OUTPUT_CHARS:
            raise OverflowError(f"it writes more than {MAX_OUTPUT_CHARS:,} characters")
        parts.append(part)
    return "".join(parts)


def _no_such(kind: str, name: str, known: Iterable[str]) -> str:
    if name == "likely_decisions":
        return "likely_decisions reach no document. Confirm one, and it is among the decisions"
    nearest = difflib.get_close_matches(name, list(known), 1)
    hint = f"Did you mean {nearest[0]}?" if nearest else f"There are: {', '.join(known)}"
    return f"there is no {kind} {name}. {hint}"


def _fault(error: Exception) -> dict[str, Any]:
    if isinstance(error, TemplateSyntaxError):
        return {"line": error.lineno, "error": error.message}
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
    reason = str(error)
    if isinstance(error, MemoryError):
        reason = f"it needs more than {MAX_MEMORY_MB} MB"
    elif isinstance(error, TemplateNotFound):
        reason = _no_such("template", str(error.name), _JINJA.list_templates())
    return {"line": lines[-1] if lines else None, "error": reason[:500]}


def _main() -> None:
    """Jinja's sandbox bounds neither time nor memory, so the system does."""
    job = json.load(sys.stdin)
    limits = {
        resource.RLIMIT_CPU: MAX_CPU_SECONDS,
        resource.RLIMIT_AS: MAX_MEMORY_MB * 2**20,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        with suppress(ValueError, OSError):  # macOS has no limit on memory
            resource.setrlimit(kind, (limit, limit))
    answer: dict[str, Any]
    try:
        answer = {"texts": [_fill(job["source"], variables) for variables in job["variables"]]}
    except Exception as error:
        answer = _fault(error)
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    _main()
