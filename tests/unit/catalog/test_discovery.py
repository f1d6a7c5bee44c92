import shutil
import sys

import pytest

from skillrail import Refusal
from skillrail.catalog import folders as on_disk
from skillrail.catalog.catalog import BUILT_IN, Catalog
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.workflow.freeze import catalog_warnings, freeze
from skillrail.settings import Settings
from skillrail_worker.handlers.python import handler_for


def result_of(catalog, name):
    return handler_for(catalog.get(name))({}, None)


def refusal(catalog, name):
    with pytest.raises(Refusal) as raised:
        catalog.get(name)
    return raised.value


def returning(expression, imports=""):
    return f"{imports}\ndef run():\n    return {expression}\n"


def test_follows_an_addition_an_edit_and_a_removal(folders):
    folders.add("old")
    catalog = folders.catalog()
    assert not catalog.refresh()
    folder = folders.add("new", returning(1))
    assert not catalog.refresh(max_age=3600)
    assert catalog.refresh()
    assert result_of(catalog, "new") == 1
    folders.write("new/main.py", returning(2))
    assert catalog.refresh()
    assert result_of(catalog, "new") == 2
    shutil.rmtree(folder)
    assert catalog.refresh()
    assert list(catalog.skills) == ["old"]


def test_unchanged_skills_are_not_read_again(folders, monkeypatch):
    monkeypatch.setattr(on_disk, "SETTLING_NS", -1)
    folders.add("a")
    folders.write("_shared/x.py", "")
    catalog = folders.catalog()
    monkeypatch.delattr(on_disk, "read_files")
    assert not catalog.refresh()


@pytest.mark.parametrize("path", ["a/main.py", "a/lib/deep.py", "a/in.json", "_shared/x.py"])
def test_the_revision_covers_code_schemas_and_shared_code(folders, path):
    folders.add("a", input_schema="in.json")
    folders.write("a/in.json", "{}")
    catalog = folders.catalog()
    before = catalog.get("a").revision
    folders.write("a/state.json", "{}")
    folders.write("a/tests/test_a.py", "")
    assert not catalog.refresh()
    folders.write(path, "def run(): ..." if path.endswith(".py") else "{ }")
    catalog.refresh()
    assert catalog.get("a").revision != before


@pytest.mark.parametrize(
    ("path", "text"),
    [("a/SKILL.md", "---\nname: [a\n---"), ("a/main.py", "def run(:"), ("_shared/x.py", "N = = 1")],
)
def test_a_bad_edit_keeps_the_last_good_version_even_in_a_new_process(folders, path, text):
    folders.add("a", returning("N", "from _shared.x import N"))
    folders.write("_shared/x.py", "N = 7")
    running = folders.catalog()
    good = (folders.root / path).read_text()
    file = folders.write(path, text)
    assert running.refresh()
    for catalog in (running, folders.catalog()):
        assert result_of(catalog, "a") == 7
        [problem] = catalog.problems
        assert (problem.path, problem.severity) == (str(file), "error")
        assert "last good version" in problem.message
    folders.write(path, good)
    running.refresh()
    assert running.problems == []


def test_a_plan_is_told_of_a_bad_edit_and_of_a_deprecated_skill(folders):
    folders.add("a", status="deprecated", replacement="b")
    folders.catalog()
    folders.write("a/main.py", "(")
    catalog = folders.catalog()
    warnings = catalog_warnings(catalog, freeze(catalog, [WorkflowStep(use=["a"])]))
    assert warnings[0] == "a is deprecated; use b instead."
    assert "main.py: line 1" in warnings[1]


def test_get_says_why_a_skill_is_absent(folders):
    folders.add("word_count")
    folders.add("off")
    folders.add("gone", "not Python", status="archived", replaced_by="word_count")
    folders.add("bad", "def run():\n  (")
    catalog = folders.catalog(skills={"off": {"enabled": False}})
    assert list(catalog.skills) == ["word_count"]
    assert catalog.get("Word-Count").manifest.name == "word_count"
    assert refusal(catalog, "word_cuont").suggestion == "Did you mean word_count?"
    assert refusal(catalog, "off").code == "SKILL_DISABLED"
    assert refusal(catalog, "gone").suggestion == "Use word_count."
    assert "bad/main.py, line 2: SyntaxError" in refusal(catalog, "bad").message
    assert [problem.code for problem in catalog.problems] == ["SYNTAX_ERROR"]


def test_settings_override_the_manifest(folders):
    folders.add("a", timeout=5, max_retries=4)
    manifest = folders.catalog(skills={"a": {"max_retries": 0, "queue": "q"}}).get("a").manifest
    assert (manifest.timeout, manifest.max_retries, manifest.queue) == (5, 0, "q")


def test_roots_may_nest_repeat_or_be_one_skill(folders):
    deep = folders.add("deep", at="team/group/deep")
    folders.add("inner", at="team/group/deep/fixtures/inner")
    folders.add("hidden", at=".git/hidden")
    (folders.root / "loop").symlink_to(folders.root / "loop")
    catalog = folders.catalog(skills_path=[deep, folders.root, folders.root])
    assert (list(catalog.skills), [p.code for p in catalog.problems]) == (
        ["deep"],
        ["NESTED_SKILL"],
    )


def test_only_the_default_root_may_be_missing(folders, monkeypatch):
    monkeypatch.chdir(folders.place)
    assert folders.catalog().problems == []
    [problem] = folders.catalog(skills_path=[folders.place / "typo"]).problems
    assert problem.code == "MISSING_FOLDER"


def test_a_user_may_replace_a_built_in_skill_but_not_their_own(folders):
    mine = folders.add("read_transcript")
    twin = folders.add("read-transcript", at="twin")
    catalog = folders.catalog(skills_path=[BUILT_IN, folders.root], builtin_skills=True)
    assert catalog.get("read_transcript").folder == mine
    duplicates = [p.path for p in catalog.problems if p.code == "DUPLICATE_NAME"]
    assert duplicates == [str(twin / "SKILL.md")]


def test_built_in_skills_can_be_hidden_inside_the_checkout(monkeypatch):
    monkeypatch.chdir(BUILT_IN.parent)
    assert Catalog(Settings(builtin_skills=False)).skills == {}


def test_missing_packages_are_noticed_and_so_is_their_arrival(folders, monkeypatch):
    folders.add("a")
    pins = "# pins\npydantic>=2 \\\n  --hash=sha256:0\npydantic<1\nlate-comer==1.0\n"
    pins += "old; python_version<'3'"
    folders.write("a/requirements.txt", pins.encode("utf-16"))
    poetry = '[tool.poetry.dependencies]\npython = "^3.11"\nhttpx = "^0.1"\nredis = "0.1"'
    folders.write("a/pyproject.toml", f'[project]\ndependencies = ["pyyaml"]\n{poetry}')
    catalog = folders.catalog()
    assert catalog.get("a").missing_packages == ("pydantic<1", "late-comer==1.0", "redis==0.1")
    folders.write(".site/late_comer-1.0.dist-info/METADATA", "Name: late-comer\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(folders.root / ".site")
    assert catalog.get("a").missing_packages == ("pydantic<1", "redis==0.1")


@pytest.mark.parametrize("imports", ["from .config import N", "from config import N"])
def test_two_skills_may_have_a_module_of_one_name(folders, imports):
    for name in "ab":
        folders.add(name, returning("N", imports))
        folders.write(f"{name}/config.py", f"N = {name!r}")
    catalog = folders.catalog()
    assert [result_of(catalog, name) for name in "ab"] == ["a", "b"]
    assert "config" not in sys.modules


def test_a_nested_skill_finds_the_shared_code_of_its_root(folders):
    folders.add("a", returning("_shared.x.N", "import _shared.x"), at="team/a")
    folders.write("_shared/x.py", "N = 3")
    assert result_of(folders.catalog(), "a") == 3
