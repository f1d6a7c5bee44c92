"""Warnings about what makes a skill hard to choose, or quick to fail in silence."""

import re
from collections.abc import Iterator, Sequence, Set

from jsonschema import Draft202012Validator

from skillrail.catalog.manifest import Manifest
from skillrail.catalog.skill import Skill
from skillrail.catalog.workflow.problems import Problem
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json, to_json

MAX_SELECTION_CHARS = 800
MIN_EXAMPLES = 3
#: The share of their words that two descriptions may have in common.
MAX_LIKENESS = 0.8

_TERMS = re.compile(r"(?=([一-鿿]{2}))"), re.compile(r"[一-鿿]|[^\W_一-鿿]+")
_NAME = r"([a-z][a-z0-9_]*)"
_NAMED_PARAMETER = re.compile(
    rf"`{_NAME}`|\{{{_NAME}\}}|(?<![\w./@-])([a-z][a-z0-9]*(?:_[a-z0-9]+)+)(?![\w/@-]|\.\w)"
    rf"|\b(?:[Tt]he|[Aa]n?|optional|required) ['\"]?{_NAME}['\"]? (?:parameter|param|argument)\b"
    rf"|(?:[Pp]arameter ['\"]|参数[:：]? ?){_NAME}|\b{_NAME} ?参数",
    re.ASCII,
)
_NOT_A_NAME = {
    "input",
    "optional",
    "required",
    "given",
    "first",
    "second",
    "same",
    "only",
    "single",
}
_READS = r"read|fetch|quer(?:y|ie)|search|load|retrieve|list|get|look|download|scrape"
_READING_NAME = re.compile(rf"(^|_)({_READS})(s|er|up)?(_|$)")
_READING_DESCRIPTION = re.compile(
    rf"^({_READS})(e?s)?\b|^[^，。,]{{0,20}}(读取|查询|获取|搜索|检索|抓取)", re.I
)
_KEYWORDS = {
    *Draft202012Validator.VALIDATORS,
    *("$schema", "$id", "$defs", "$comment", "definitions", "then", "else", "dependencies"),
    *("title", "description", "default", "examples", "deprecated"),
}


def lint(skills: Sequence[Skill]) -> Iterator[Problem]:
    names = {skill.manifest.name for skill in skills}
    for skill in skills:
        for code, message in (*_of_selection(skill.manifest), *_of_contract(skill, names)):
            yield Problem(str(skill.file), "warning", code, message)
    yield from _alike([skill for skill in skills if _can_be_chosen(skill.manifest)])


def stray_keyword(schema: Json) -> str | None:
    return next((name for name in schema if name not in _KEYWORDS and name[:2] != "x-"), None)


def _can_be_chosen(manifest: Manifest) -> bool:
    return not manifest.internal and manifest.status != "deprecated"


def _of_selection(manifest: Manifest) -> Iterator[tuple[str, str]]:
    if not _can_be_chosen(manifest):
        return
    texts = manifest.description, manifest.when_to_use, *manifest.examples, *manifest.not_for
    if (size := sum(map(len, texts))) > MAX_SELECTION_CHARS:
        yield (
            "SELECTION_TEXT_TOO_LONG",
            f"description, when_to_use, examples and not_for come to {size} characters, over "
            f"{MAX_SELECTION_CHARS}. Move the detail into the body.",
        )
    if (count := len(set(manifest.examples))) < MIN_EXAMPLES:
        yield (
            "FEW_EXAMPLES",
            f"{manifest.name} has {count} of at least {MIN_EXAMPLES} examples. Add requests as "
            "people would type them.",
        )
    if not manifest.not_for:
        yield (
            "NO_NOT_FOR",
            f"{manifest.name} has no not_for. Add near misses that it must not take.",
        )


def _of_contract(skill: Skill, skill_names: Set[str]) -> Iterator[tuple[str, str]]:
    manifest = skill.manifest
    # A prompt with no schema takes anything, and its prose is full of other tools' names.
    if skill.kind == "prompt" and not (manifest.input_schema or manifest.output_schema):
        return
    schemas = to_json([manifest.input_schema, manifest.output_schema, manifest.output_aliases])
    matches = _NAMED_PARAMETER.finditer(f"{manifest.description} {manifest.when_to_use}")
    for name in dict.fromkeys(match[match.lastindex or 0] for match in matches):
        if f'"{name}"' not in schemas and name not in skill_names and name not in _NOT_A_NAME:
            yield "UNDECLARED_PARAMETER", f"The description names {name}, and no schema has it."
    reads = _READING_NAME.search(manifest.name) or _READING_DESCRIPTION.search(manifest.description)
    if reads and skill.kind != "workflow" and not manifest.empty_output_policy:
        yield (
            "NO_EMPTY_POLICY",
            f"{manifest.name} reads data and has no empty_output_policy, so finding nothing would "
            "pass as a success. Say fail, skip, default or allow.",
        )
    for key in ("input_schema", "output_schema"):
        if astray := stray_keyword(getattr(manifest, key)):
            yield "INVALID_SCHEMA", f"{key} ignores {astray}: fields go under `properties`."
    if (fields := properties(manifest.output_schema)) and skill.kind != "workflow":
        named = [("empty_output_policy", name) for name in manifest.empty_output_policy]
        named += [("output_aliases", name) for name in manifest.output_aliases.values()]
        for key, name in named:
            if name.partition(".")[0] not in fields:
                yield "UNKNOWN_FIELD", f"{key} names {name}, which output_schema lacks."


def _alike(skills: Sequence[Skill]) -> Iterator[Problem]:
    """Each description is a set of bits, one a word, so a million pairs take a moment."""
    bit_of: dict[str, int] = {}
    earlier: list[tuple[int, int, Skill]] = []
    for skill in skills:
        description = skill.manifest.description.lower()
        terms = {term.removesuffix("s") for kind in _TERMS for term in kind.findall(description)}
        bits = sum(1 << bit_of.setdefault(term, len(bit_of)) for term in terms)
        for other_bits, other_size, other in earlier if terms else []:
            if 2 * (bits & other_bits).bit_count() >= MAX_LIKENESS * (len(terms) + other_size):
                message = (
                    f"The descriptions of {skill.manifest.name} and {other.manifest.name} are too "
                    "much alike to choose between. Say what sets each apart."
                )
                yield Problem(str(skill.file), "warning", "SIMILAR_DESCRIPTION", message)
                break
        earlier.append((bits, len(terms), skill))
