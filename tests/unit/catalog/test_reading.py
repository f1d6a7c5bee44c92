import json

import pytest

from skillrail.catalog.skill import read_skill
from skillrail.catalog.workflow.problems import BrokenSkill
from skillrail.catalog.workflow.versions import satisfies

HEAD = "---\nname: a-b\ndescription: Does it.\n"


def read(folders, text):
    return read_skill(folders.write("a/SKILL.md", text).parent)


def test_every_real_skill_loads(folders, reference_data):
    catalog = folders.catalog(skills_path=[reference_data("real-skills")])
    assert len(catalog.skills) == 80
    assert {problem.severity for problem in catalog.problems} == {"warning"}
    assert catalog.get("clean-code").manifest.version == "2.0"
    assert (
        "Note: on first run"
        in catalog.get("alibabacloud-bailian-voice-creator").manifest.description
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: "\n\n" + text.replace("---\n", "---  \n", 2),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(folders, save):
    text = HEAD + "examples: [帮我建一个工单, What is it?]\n---\nOne\n---\nTwo\n"
    skill = read(folders, save(text))
    assert skill.manifest.name == "a_b"
    assert skill.manifest.examples == ["帮我建一个工单", "What is it?"]
    assert skill.body == "One\n---\nTwo"


@pytest.mark.parametrize(
    ("written", "field", "value"),
    [
        ("version: 1.10", "version", "1.10"),
        ("metadata: {version: 2.10}", "version", "2.10"),
        ("when_to_use: Note: any time\n  of day", "when_to_use", "Note: any time of day"),
        ("when_to_use: `x` is asked for", "when_to_use", "`x` is asked for"),
        ("when-to-use: [Now., Later.]", "when_to_use", "Now. Later."),
        ("not_for: One thing", "not_for", ["One thing"]),
        (
            "examples:\n- Remind me: milk\n- no\n- 12:30",
            "examples",
            ["Remind me: milk", "no", "12:30"],
        ),
        ("idempotent: yes", "idempotent", True),
        ("examples:", "examples", []),
        ("parameters_schema: {required: [a]}", "input_schema", {"required": ["a"]}),
        ("input_schema: {default: 2026-03-10}", "input_schema", {"default": "2026-03-10"}),
        (
            "output_schema: {properties: {new: {}}}\noutput_aliases: {new: old}",
            "output_aliases",
            {"old": "new"},
        ),
    ],
)
def test_values_are_read_as_they_were_meant(folders, written, field, value):
    assert getattr(read(folders, f"{HEAD}{written}\n---").manifest, field) == value


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("status: beta", "status is ignored"),
        ("dependencies: [numpy]", "requirements.txt"),
        ("fallback: Ask a person", "will not run"),
        ("fallback: [{when: the API is down, then: use the cache}]", "will not run"),
        ("examples: [{input: a, output: b}]", "examples is ignored"),
        ("idempotant: true", "Did you mean idempotent?"),
        ("description: Again.", "a second time"),
    ],
)
def test_a_key_used_in_another_way_is_a_warning(folders, written, said):
    [warning] = read(folders, f"{HEAD}{written}\n---").warnings
    assert said in warning.message
    assert warning.message.startswith("line 4")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("written", "code", "said"),
    [
        ("examples: [one", "INVALID_YAML", "line 4"),
        ('owner: "nobody', "INVALID_YAML", "line 4"),
        ("  idempotent: true", "INVALID_YAML", "line 4"),
        ("x: !!python/object/apply:os.getcwd []", "INVALID_YAML", "line 4"),
        ("owner: \x1b[0m", "INVALID_YAML", "line 4: remove"),
        ("owner：小王\nversion: 1", "INVALID_YAML", "ASCII colon"),
        ("x: !!int many", "INVALID_YAML", "many"),
        ("idempotent: maybe", "INVALID_MANIFEST", "line 4: idempotent"),
        ("timeout: 0", "INVALID_MANIFEST", "line 4: timeout"),
        ("idempotent: keyed\ncache: 60", "INVALID_MANIFEST", "line 5: cache"),
        ("handler: ftp://example.com", "INVALID_MANIFEST", "handler"),
        ("dependencies: [{skill: b, version: new}]", "INVALID_MANIFEST", "range"),
        ("main_workflow: [{use: b, when: $input.n > 1}]", "INVALID_MANIFEST", "one reference"),
        ("main_workflow: [{use: b, aproval: true}]", "INVALID_MANIFEST", "aproval"),
        ("input_schema: {properties: {a: {type: str}}}", "INVALID_SCHEMA", "properties.a.type"),
        ("input_schema: {properties: {a: string}}", "INVALID_SCHEMA", "properties.a must"),
        ("input_schema: {properties: {a: {pattern: '('}}}", "INVALID_SCHEMA", "regular"),
        ("input_schema: {$ref: 'https://example.com/a'}", "INVALID_SCHEMA", "$ref"),
        ("input_schema: ../outside.json", "INVALID_SCHEMA", "line 4"),
        ("input_schema: absent.json", "UNREADABLE", "no such file"),
        pytest.param(BOMB, "TOO_LARGE", "aliases", id="alias bomb"),
        ("x: &x [*x]", "TOO_LARGE", "aliases"),
        pytest.param("x: " + "[" * 100, "TOO_LARGE", "deep", id="deep"),
        pytest.param("x: " + "y" * 200_000, "TOO_LARGE", "128 KB", id="long"),
    ],
)
def test_a_broken_manifest_says_where_and_why(folders, written, code, said):
    with pytest.raises(BrokenSkill) as raised:
        read(folders, f"{HEAD}{written}\n---")
    assert raised.value.problem.code == code
    assert said in raised.value.message
    assert str(folders.root / "a") in raised.value.message


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "NO_FRONTMATTER"),
        (HEAD, "NO_FRONTMATTER"),
        ("---\n---\n", "INVALID_YAML"),
        ("---\nname: a\n---\n", "INVALID_MANIFEST"),
        ("---\nname: ../up\ndescription: x\n---\n", "BAD_NAME"),
        ("---\nname: a\ndescription: 工单\n---\n".encode("gbk"), "UNREADABLE"),
    ],
)
def test_a_file_that_is_no_manifest_is_refused(folders, text, code):
    with pytest.raises(BrokenSkill) as raised:
        read(folders, text)
    assert raised.value.problem.code == code


def test_a_schema_may_be_a_file(folders):
    folders.write("a/schemas/in.json", json.dumps({"required": ["n"]}).encode("utf-8-sig"))
    skill = read(folders, f"{HEAD}input_schema: schemas/in.json\n---")
    assert skill.manifest.input_schema == {"required": ["n"]}


def test_tool_means_use_and_skill(folders):
    text = (
        f"{HEAD}dependencies: [{{tool: b-c, version: 1.10}}]\nmain_workflow: [{{tool: b-c}}]\n---"
    )
    manifest = read(folders, text).manifest
    assert (manifest.dependencies[0].skill, manifest.dependencies[0].version) == ("b_c", "1.10")
    assert manifest.main_workflow[0].use == ["b_c"]


@pytest.mark.parametrize(
    ("wanted", "met", "unmet"),
    [
        (">=1.2,<2", "1.10.0", "2.0.0"),
        ("1.2", "1.2.7", "1.3.0"),
        ("1.2.3", "1.2.3", "1.2.4"),
        ("^1.2", "1.9", "1.1.9"),
        ("^0.2.1", "0.2.5", "0.3.0"),
        ("~1.2.3", "1.2.9", "1.3.0"),
        ("1.x", "1.4", "next"),
    ],
)
def test_version_ranges(wanted, met, unmet):
    assert satisfies(met, wanted)
    assert not satisfies(unmet, wanted)
