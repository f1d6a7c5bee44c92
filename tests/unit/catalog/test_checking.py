import json
import logging
import random

import pytest

from skillrail.catalog.checks.check import full_check, log_problems, quick_check, write_schemas
from skillrail.catalog.manifest import Manifest
from skillrail.client.skills import details, page
from tests.skill_folders import schema

WELL_DESCRIBED = {"examples": ["One", "Two", "Three"], "not_for": ["Four"]}


def errors(problems):
    return [(problem.code, problem.message) for problem in problems if problem.severity == "error"]


def codes(problems):
    return [problem.code for problem in problems]


def test_the_built_in_skills_have_no_errors(folders):
    assert errors(full_check(folders.catalog(skills_path=[], builtin_skills=True))) == []


def test_a_sound_skill_has_no_problems(folders):
    folders.add("a", **WELL_DESCRIBED)
    folders.add("step", internal=True)
    assert full_check(folders.catalog()) == []


@pytest.mark.parametrize(
    ("manifest", "code"),
    [
        ({"description": "word " * 170}, "SELECTION_TEXT_TOO_LONG"),
        ({"examples": ["One"]}, "FEW_EXAMPLES"),
        ({"not_for": []}, "NO_NOT_FOR"),
        ({"description": "Totals from start_date on."}, "UNDECLARED_PARAMETER"),
        ({"description": "Totals by `team`."}, "UNDECLARED_PARAMETER"),
        ({"description": "Totals by the team parameter."}, "UNDECLARED_PARAMETER"),
        ({"description": "按参数team汇总"}, "UNDECLARED_PARAMETER"),
        ({"output_schema": {"total": {"type": "number"}}}, "INVALID_SCHEMA"),
        ({"description": "Fetches the rows."}, "NO_EMPTY_POLICY"),
        ({"description": "从数据库读取日志"}, "NO_EMPTY_POLICY"),
        ({"description": "Totals up to end_date, as in my_notes.txt."}, None),
    ],
)
def test_lint_warns(folders, manifest, code):
    folders.add("a", input_schema=schema(end_date="string"), **WELL_DESCRIBED | manifest)
    found = [(problem.severity, problem.code) for problem in quick_check(folders.catalog())]
    assert found == ([("warning", code)] if code else [])


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Sends a message to the team chat.", "Send a message to the team's chat!", True),
        ("把会议录音整理成会议纪要", "把会议录音整理成纪要", True),
        ("说明指定项目的当前进度和状态", "说明指定项目的当前状态和进度", True),
        ("Sends a message to the team chat.", "Sends an email to the given addresses.", False),
    ],
)
def test_descriptions_too_much_alike(folders, one, other, alike):
    folders.add("a", description=one, **WELL_DESCRIBED)
    folders.add("b", description=other, **WELL_DESCRIBED)
    assert codes(quick_check(folders.catalog())) == ["SIMILAR_DESCRIPTION"] * alike


def test_dependencies(folders):
    folders.add("old", version="1.1.0")
    folders.add("picky", dependencies=[{"skill": "old", "version": "^1.2"}])
    folders.add("lonely", fallback=[{"when": "data", "then": "nobody"}])
    folders.add("hen", main_workflow=[{"use": "egg"}])
    folders.add("egg", dependencies=[{"skill": "hen"}])
    found = dict(errors(quick_check(folders.catalog())))
    assert found.keys() == {"UNMET_VERSION", "MISSING_DEPENDENCY", "CYCLIC_DEPENDENCY"}
    assert found["UNMET_VERSION"] == "picky needs old ^1.2, and the version here is 1.1.0."
    assert "egg -> hen" in found["CYCLIC_DEPENDENCY"]


def test_a_fault_in_a_nested_workflow_is_reported_once_in_its_own_file(folders):
    folders.add("a")
    inner = folders.add("inner", main_workflow=[{"use": "a", "when": "$steps.b.c"}])
    folders.add("outer", main_workflow=[{"use": "inner"}])
    found = [p.path for p in quick_check(folders.catalog()) if p.severity == "error"]
    assert found == [str(inner / "SKILL.md")]


def test_a_schema_may_change_only_with_the_version(folders):
    def check(version, relock=False, **field):
        folders.add("a", version=version, input_schema=schema(n=field), **WELL_DESCRIBED)
        return codes(full_check(folders.catalog(), relock=relock))

    assert check("1.0", type="integer") == []
    assert check("1.0", type="integer", description="Only words changed.") == []
    assert check("1.0", type="string") == check("1.0", type="string") == ["SCHEMA_CHANGED"]
    assert check("1.1", type="string") == []
    assert check("1.1", type="number") == ["SCHEMA_CHANGED"]
    assert check("1.1", relock=True, type="number") == check("1.1", type="number") == []
    folders.write("skills.lock", "<<<<<<< HEAD")
    assert check("1.1", type="number") == ["INVALID_LOCK"]


def test_a_schema_file_is_held_to_its_model(folders):
    code = """
        from pydantic import BaseModel
        class Params(BaseModel):
            count: int
        def run(params: Params) -> Params: ...
    """
    folders.add("a", code, input_schema="in.json", output_schema="out.json", **WELL_DESCRIBED)
    folders.write("a/in.json", json.dumps(schema("count", count="string")))
    folders.write("a/out.json", json.dumps(schema("count", count="integer")))
    [(code, message)] = errors(full_check(folders.catalog()))
    assert code == "SCHEMA_DRIFT"
    assert "in count." in message
    write_schemas(folders.catalog())
    assert full_check(folders.catalog(), relock=True) == []


def test_code_that_cannot_be_imported_is_an_error(folders):
    folders.add("crashes", "import os; os._exit(3)")
    folders.add("fine")
    folders.add("no_run", "def main(): ...")
    crash, no_run = errors(full_check(folders.catalog()))
    assert "exit code 3" in crash[1]
    assert "no function run" in no_run[1]


def test_start_up_logs_the_problems_and_writes_no_lock(folders, caplog):
    folders.add("a", input_schema=schema(n="integer"), dependencies=[{"skill": "b"}])
    log_problems(folders.catalog(), logging.getLogger())
    assert [record.levelname for record in caplog.records] == ["ERROR", "WARNING", "WARNING"]
    assert not (folders.root / "skills.lock").exists()


WORDS = [
    *("type", "properties", "required", "items", "enum", "anyOf", "$ref", "#/properties/x"),
    *("default", "object", "string", "x", "use", "with", "when", "then", "for_each", "first"),
    *("action", "skip", "skill", "version", "s1", "s2", "$input.x", "$steps.s1.x", "$item"),
]


def nonsense(rng, depth=0):
    kind = rng.randrange(6 if depth < 3 else 3)
    if kind < 3:
        return rng.choice([rng.choice(WORDS), rng.choice(WORDS), None, True, -1, 1.5, ""])
    parts = [nonsense(rng, depth + 1) for _ in range(rng.randrange(3))]
    return parts if kind == 3 else {rng.choice(WORDS): part for part in parts}


def test_no_manifest_can_stop_the_others(folders):
    rng = random.Random(5)
    folders.add("good")
    for number in range(600):
        key = rng.choice([*Manifest.model_fields, "with", "for_each", "properties"] * 2)
        fields = {key: nonsense(rng)}
        if key in ("with", "for_each"):
            fields = {"main_workflow": [{"use": rng.choice(["good", "s1"]), **fields}]}
        elif key == "properties":
            fields = {
                "input_schema": {key: {"x": nonsense(rng)}},
                "main_workflow": [{"use": "good"}],
            }
        folders.add(f"s{number}", body="A prompt.", **fields)
    catalog = folders.catalog()
    assert "good" in catalog.skills
    assert len(catalog.broken) > 100 < len(catalog.skills)
    assert quick_check(catalog)
    assert all(page(skill) and details(skill) for skill in catalog.skills.values())
