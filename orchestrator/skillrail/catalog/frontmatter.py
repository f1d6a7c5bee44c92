"""Splits a SKILL.md into its YAML and its body, within limits and with no code run."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import yaml

from skillrail.catalog.workflow.problems import BrokenSkill, KeyPath
from skillrail.sdk.values import Json

MAX_FRONTMATTER_CHARS = 128 * 1024
MAX_DEPTH = 64
#: Counted with every alias expanded.
MAX_VALUES = 50_000
MAX_EXPANDED_CHARS = 1024 * 1024
MAX_MENDED_LINES = 20

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
# A value that was meant as a sentence: no bracket, block, tag or unclosed quote starts it.
_SENTENCE = re.compile(r"""([\w-]+):\s+([^\s\[{|>!&"'].*|".*"\s*\S.*|'.*'\s*\S.*)""")
_WORKFLOW_KEY = re.compile("main[-_]?workflow|output", re.IGNORECASE)
_TAG = "tag:yaml.org,2002:"
_READ_AS_TEXT = ("name", "version", "description", "category", "owner", "queue")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Scalars as in YAML 1.2 and JSON: `no`, `12:30`, `007` and `2026-03-10` stay text."""

    yaml_implicit_resolvers: ClassVar[dict[str, Any]] = {}


for _kind, _pattern, _starts in (
    ("null", r"~|null|Null|NULL|", ["", *"~nN"]),
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"[-+]?(0|[1-9][0-9_]{0,30})", "-+0123456789"),
    ("float", r"[-+]?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d\d?)?", "-+.0123456789"),
    ("merge", r"<<", "<"),
):
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"({_pattern})$"), list(_starts))


@dataclass
class Frontmatter:
    fields: Json
    body: str
    #: The line of the file on which each key stands, and each part of a workflow.
    lines: dict[KeyPath, int]
    #: What was read other than as written.
    slips: list[str] = field(default_factory=list)


def line_at(lines: Mapping[KeyPath, int], path: KeyPath) -> int:
    """The line of that key or, if it is not written, of the nearest one around it."""
    around = (path[:end] for end in range(len(path), 0, -1))
    return next((lines[outer] for outer in around if outer in lines), 1)


def parse_frontmatter(text: str, file: Path, sentence_keys: re.Pattern[str]) -> Frontmatter:
    """Under `sentence_keys`, an unquoted value that breaks the YAML is taken as text."""
    if not (opening := _OPENING.match(text)):
        raise BrokenSkill(file, "NO_FRONTMATTER", "the file must start with a `---` line", 1)
    if not (closing := _CLOSING.search(text, opening.end())):
        raise BrokenSkill(file, "NO_FRONTMATTER", "no `---` line ends the frontmatter", 1)
    if closing.start() > MAX_FRONTMATTER_CHARS:
        cause = f"the frontmatter is over {MAX_FRONTMATTER_CHARS // 1024} KB"
        raise BrokenSkill(file, "TOO_LARGE", f"{cause}; move its schemas to JSON files", 1)
    # Blank lines stand in for the opening, so that YAML's line numbers are the file's.
    lines = [""] * opening[0].count("\n")
    # Text pasted from a web page is indented with no-break spaces, which YAML takes for letters.
    lines += text[opening.end() : closing.start()].replace("\xa0", " ").split("\n")
    for number, line in enumerate(lines, 1):
        if odd := _CONTROL.search(line):
            raise BrokenSkill(file, "INVALID_YAML", f"remove the character {odd[0]!r}", number)
    slips: list[str] = []
    while True:
        try:
            front = _load("\n".join(lines), file)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            at = min(mark.line if mark else 0, len(lines) - 1)
            if len(slips) < MAX_MENDED_LINES and (slip := _quote(lines, at, sentence_keys)):
                slips.append(slip)
                continue
            raise _invalid_yaml(error, file, at) from error
        except (yaml.YAMLError, ValueError, TypeError, LookupError, RecursionError) as error:
            raise BrokenSkill(file, "INVALID_YAML", " ".join(str(error).split()), 1) from error
        return replace(front, body=text[closing.end() :].strip(), slips=slips + front.slips)


def _load(source: str, file: Path) -> Frontmatter:
    _check_limits(source, file)
    loader = _Loader(source)
    root = loader.get_single_node()
    if not isinstance(root, yaml.MappingNode):
        raise BrokenSkill(file, "INVALID_YAML", "the frontmatter must hold `key: value` lines", 2)
    front = Frontmatter({}, "", {})
    for path, line in _lines_in(root, ()):
        if path in front.lines and isinstance(path[-1], str):
            front.slips.append(f"line {line}: {path[-1]} is set a second time")
        front.lines[path] = line
    for node in _textual(root):
        node.tag = f"{_TAG}str"
    front.fields = json.loads(json.dumps(loader.construct_document(root), allow_nan=False))
    return front


def _lines_in(node: yaml.Node, path: KeyPath) -> Iterator[tuple[KeyPath, int]]:
    if isinstance(node, yaml.ScalarNode) or (path and not _WORKFLOW_KEY.fullmatch(str(path[0]))):
        return
    for place, entry in enumerate(node.value):
        key, value = entry if isinstance(entry, tuple) else (None, entry)
        inner = (*path, str(key.value) if key else place)
        yield inner, (key or value).start_mark.line + 1
        yield from _lines_in(value, inner)


def _textual(mapping: yaml.Node, inside: bool = False) -> Iterator[yaml.Node]:
    """The scalars that are text however they look: version 1.10 is not 1.1."""
    for key, value in mapping.value if isinstance(mapping, yaml.MappingNode) else []:
        name = str(key.value).lower()
        if name in _READ_AS_TEXT and value.tag in (f"{_TAG}int", f"{_TAG}float"):
            yield value
        elif name in ("metadata", "dependencies") and not inside:
            for part in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                yield from _textual(part, inside=True)


def _check_limits(source: str, file: Path) -> None:
    """Counts before anything is built, so that an alias bomb is never expanded."""
    values = chars = 0
    opened: list[tuple[str | None, int, int]] = []
    anchors: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(source, Loader=_Loader):
        if isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = 1, len(event.value)
            values, chars = values + 1, chars + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            more_values, more_chars = anchors.get(event.anchor, (0, 0))
            values, chars = values + more_values, chars + more_chars
        elif isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = MAX_VALUES, 0  # an alias inside its own anchor has no end
            opened.append((event.anchor, values, chars))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, chars_before = opened.pop()
            anchors[anchor] = values - values_before, chars - chars_before
        if len(opened) > MAX_DEPTH or values > MAX_VALUES or chars > MAX_EXPANDED_CHARS:
            cause = (
                f"the frontmatter nests more than {MAX_DEPTH} deep"
                if len(opened) > MAX_DEPTH
                else f"with its aliases expanded, the frontmatter is over {MAX_VALUES:,} values "
                f"or {MAX_EXPANDED_CHARS // 2**20} MB"
            )
            raise BrokenSkill(file, "TOO_LARGE", cause, getattr(event.start_mark, "line", 0) + 1)


def _quote(lines: list[str], at: int, sentence_keys: re.Pattern[str]) -> str | None:
    """Puts quotes around the top-level value that covers line `at`, if it is a sentence."""
    start, end = at, at + 1
    while start and not lines[start][:1].strip():
        start -= 1
    while end < len(lines) and not lines[end][:1].strip():
        end += 1
    entry = _SENTENCE.fullmatch(" ".join(filter(None, map(str.strip, lines[start:end]))))
    if not entry or not sentence_keys.fullmatch(entry[1]) or lines[start].rstrip().endswith(":"):
        return None
    # An indented key is a slip of another kind, and must not vanish into the sentence.
    keys = (re.match(r"\s+([\w-]+):(\s|$)", line) for line in lines[start + 1 : end])
    if any(key and key[1].islower() for key in keys):
        return None
    quoted = f"{entry[1]}: {json.dumps(entry[2], ensure_ascii=False)}"
    lines[start:end] = [quoted] + [""] * (end - start - 1)
    return f"line {start + 1}: {entry[1]} is not valid YAML without quotes, and was read as text"


def _invalid_yaml(error: yaml.MarkedYAMLError, file: Path, at: int) -> BrokenSkill:
    cause = str(error.problem)
    if error.context and error.context_mark:
        cause += f", {error.context} that starts on line {error.context_mark.line + 1}"
    if "mapping values are not allowed" in cause:
        cause += "; check the indentation, and quote any value that holds `: `"
    if "could not find expected ':'" in cause:
        cause += "; a key ends with an ASCII colon and a space, and a value's next line is indented"
    if "cannot start any token" in cause or "tab character" in cause:
        cause += "; indent with spaces, and quote a value that starts with @, % or `"
    return BrokenSkill(file, "INVALID_YAML", cause, at + 1)
