"""Nothing that a skill's author wrote is passed over in silence."""

import pytest

from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.workflow.freeze import catalog_warnings, freeze

FLOW = {"main_workflow": [{"use": "step"}]}


def told_to_a_run(catalog, name):
    return " ".join(catalog_warnings(catalog, freeze(catalog, [WorkflowStep(use=[name])])))


@pytest.mark.parametrize(
    ("key", "rest"),
    [
        ("on_falure", FLOW),
        ("retries", {}),
        ("schedule", {"body": "Say hi.", "idempotent": True}),
        ("timeout", FLOW),
        ("queue", FLOW),
    ],
)
def test_a_key_that_does_nothing_is_named_by_the_check_and_on_each_run(folders, key, rest):
    folders.add("step")
    folders.add("one", **{key: "5"}, **rest)
    catalog = folders.catalog()
    [problem] = catalog.problems
    assert key in problem.message and problem.message in told_to_a_run(catalog, "one")


def test_so_is_a_setting_that_does_nothing_on_a_workflow(folders):
    folders.add("step")
    folders.add("one", **FLOW)
    catalog = folders.catalog(skills={"one": {"max_retries": 0}})
    assert "skills.one.max_retries" in told_to_a_run(catalog, "one")


def test_other_tools_keys_are_left_in_peace(folders):
    folders.add("ours", license="MIT", metadata={"a": "b"}, **{"allowed-tools": "Read", "x-a": 1})
    folders.add("theirs", body="Say hi.", triggers=["hi"], color="red")
    assert not folders.catalog().problems


def test_a_bad_edit_of_shared_code_is_told_until_it_is_mended(folders):
    folders.add("one")
    folders.write("_shared/text.py", "A = 1")
    catalog = folders.catalog()
    for code, is_told in (("A = (", True), ("A = 1", False)):
        folders.write("_shared/text.py", code)
        catalog.refresh()
        assert ("_shared/text.py" in told_to_a_run(catalog, "one")) is is_told


def test_a_skill_inside_another_is_reported_unless_it_is_loaded(folders):
    folders.add("outer", body="Say hi.")
    inner = folders.add("inner", at="outer/more/inner", body="Say bye.")
    assert [problem.code for problem in folders.catalog().problems] == ["NESTED_SKILL"]
    catalog = folders.catalog(skills_path=[folders.root, inner])
    assert "inner" in catalog.skills and not catalog.problems


def test_a_skill_that_replaces_a_built_in_one_is_reported(folders):
    folder = folders.add("weekly-report", body="Be cheerful.")
    [problem] = folders.catalog(builtin_skills=True).problems
    assert (problem.code, problem.path) == ("REPLACES_BUILT_IN", str(folder / "SKILL.md"))
