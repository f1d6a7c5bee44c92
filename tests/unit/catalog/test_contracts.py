import random

import pytest

from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.typecheck.bindings import check_bindings
from skillrail.catalog.typecheck.shapes import supplies
from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.catalog.workflow.freeze import freeze
from skillrail.engine.flow import Finished, advance
from skillrail.engine.plan import Plan
from skillrail.sdk.schemas import violation
from tests.skill_folders import schema

FILE = {"type": "object", "format": "file"}


def array(items):
    return {"type": "array", "items": items}


@pytest.fixture
def check(folders):
    folders.add(
        "logs", output_schema=schema("rows", "n", rows=array(schema("h", h="number")), n="integer")
    )
    folders.add("total", input_schema=schema("items", items=array(schema("h", h="number"))))
    folders.add("say", input_schema=schema("text", text="string"))
    folders.add(
        "double", input_schema=schema("n", n="integer"), output_schema=schema("n", n="integer")
    )
    folders.add("read", input_schema=schema("file", "logo", file=FILE, logo=FILE))
    folders.add("opaque")

    def check(steps, given=None, severity="error", **manifest):
        if steps and isinstance(steps[0], dict):
            folders.add("flow", main_workflow=steps, **manifest)
            steps = ["flow"]
        root = freeze(folders.catalog(), [WorkflowStep(use=[name]) for name in steps])
        return [p for p in check_bindings(root, given) if p.severity == severity]

    return check


def after_logs(use, **more):
    return [{"use": "logs"}, {"use": use, **more}]


@pytest.mark.parametrize(
    ("steps", "code", "said"),
    [
        (
            after_logs("total", **{"with": {"items": "$steps.log.rows"}}),
            "UNKNOWN_STEP",
            "mean logs?",
        ),
        (after_logs("total", **{"with": {"items": "$steps.logs.row"}}), "UNKNOWN_FIELD", "rows, n"),
        (after_logs("opaque", when="$last_output.rows.0.hours"), "UNKNOWN_FIELD", "no hours"),
        (after_logs("say", **{"with": {"text": "$item"}}), "UNKNOWN_FIELD", "for_each"),
        (after_logs("opaque", for_each="$steps.logs.n"), "SCHEMA_MISMATCH", "takes a list"),
        (after_logs("say", **{"with": {"text": 3}}), "SCHEMA_MISMATCH", "say.text"),
        (
            after_logs("say", **{"with": {"text": "$steps.logs.n"}}),
            "SCHEMA_MISMATCH",
            "$steps.logs.n does not fit say.text: it is integer, not string",
        ),
        (
            after_logs("say", for_each="$steps.logs.rows", **{"with": {"text": "$item.h"}}),
            "SCHEMA_MISMATCH",
            "it is number, not string",
        ),
        (
            after_logs("total", **{"with": {"items": [{"x": "$steps.logs.n"}]}}),
            "SCHEMA_MISMATCH",
            "no field h",
        ),
    ],
)
def test_a_bad_binding_is_an_error_with_or_without_inputs(check, steps, code, said):
    [problem] = check(steps)
    assert (problem.path, problem.code) == ("flow", code)
    assert said in problem.message
    assert check(steps, {})[0].code == code


def test_a_sound_workflow_has_no_problems(check):
    steps = [
        {"use": "logs"},
        {"use": "total", "with": {"items": {"first": ["$input.rows", "$steps.logs.rows"]}}},
        {"use": "double", "for_each": "$steps.logs.rows", "with": {"n": "$item.h"}},
        {"use": "double", "with": {"n": "$steps.double.items.0.n"}},
    ]
    assert check(steps) == check(steps, {}) == check(steps, severity="warning") == []


def test_a_missing_input_is_named(check):
    assert [(p.code, p.field, p.message) for p in check(["read"], {})] == [
        ("MISSING_INPUT", "file", "read needs the input file."),
        ("MISSING_INPUT", "logo", "read needs the input logo."),
    ]
    [renamed] = check([{"use": "say", "with": {"text": "$input.words"}}], {})
    assert renamed.field == "words"


def test_a_workflow_must_declare_what_its_steps_need(check):
    [problem] = check(after_logs("total"), input_schema=schema(day="string"))
    assert problem.code == "MISSING_INPUT"
    assert "total.items" in problem.message
    assert "rows" in problem.message


def test_an_output_with_no_schema_may_hold_anything(check):
    assert check(["opaque", "say"], {}) == []
    assert check(["opaque", "say"], {"text": 3}) == []
    assert [p.code for p in check(["logs", "say"], {})] == ["MISSING_INPUT"]


def test_only_a_step_that_is_sure_to_run_can_refuse_an_input(check):
    steps = [{"use": "say", "when": "$input.send"}]
    assert check(steps, {"text": 3}) == []
    [problem] = check(steps, {"text": 3, "send": True})
    assert (problem.code, problem.field) == ("INVALID_INPUT", "text")
    undecided = after_logs("say", when="$steps.logs.n")
    assert check(undecided, {}) == []
    assert [p.code for p in check(undecided, {}, "warning")] == ["MISSING_INPUT"]


def test_one_choice_that_fits_is_enough(check):
    assert check([{"use": ["say", "double"]}], {"n": 1}) == []
    assert check([{"use": ["say", "double"]}], {})


def test_a_closed_workflow_refuses_an_input_that_it_does_not_know(check):
    closed = schema(closed=True, title="string")
    [problem] = check([{"use": "opaque"}], {"titel": "x"}, input_schema=closed)
    assert problem.code == "INVALID_INPUT"
    assert "Did you mean title?" in problem.message


def test_a_rule_over_several_inputs_is_checked(check, folders):
    either = schema(a="string", b="string") | {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}
    folders.add("either", input_schema=either)
    assert [p.code for p in check(["either"], {})] == ["INVALID_INPUT"]
    assert check(["either"], {"b": "x"}) == []


def test_an_output_that_hides_an_input_is_a_warning(check):
    [problem] = check(after_logs("double"), None, "warning", input_schema=schema(n="integer"))
    assert "$steps.logs.n hides $input.n" in problem.message
    assert check(["logs", "double"], {"n": 1}, "warning")
    assert check(["double", "double"], {"n": 1}, "warning") == []


@pytest.mark.parametrize("text", ["$inputs.n", "Hello $input.name", "{{ steps.logs.n }}"])
def test_a_text_that_looks_like_a_reference_is_a_warning(check, text):
    [problem] = check([{"use": "say", "with": {"text": text}}], None, "warning")
    assert problem.code == "NOT_A_REFERENCE"


def test_a_recursive_schema_takes_a_valid_input(check, folders):
    folders.add("tree", input_schema=schema(children=array({"$ref": "#"})))
    assert check(["tree"], {"children": [{"children": []}]}) == []
    assert check(["tree"], {"children": [3]})


def test_an_old_name_stays_bindable(check, folders):
    folders.add(
        "renamed", output_schema=schema("new", new="string"), output_aliases={"text": "new"}
    )
    assert check(["renamed", "say"], {}) == []


def test_a_fallback_must_fit_on_both_sides(check, folders):
    fields = {
        "input_schema": schema("text", text="integer"),
        "output_schema": schema("id", id="string"),
    }
    folders.add(
        "spare", input_schema=schema("text", text="string"), output_schema=schema(key="string")
    )
    folders.add("main", fallback=[{"when": "data", "then": "spare"}], **fields)
    into, out_of = (problem.message for problem in check(["main"]))
    assert "main.text cannot serve as spare.text" in into
    assert "main.id is required, and there is only spare.key" in out_of
    assert check(["main"], {"text": 1}) == []


TREE = {"$ref": "#/properties/x"}


@pytest.mark.parametrize(
    ("given", "wanted", "fits"),
    [
        ("number", "integer", True),
        ({}, "string", True),
        ({"type": ["string", "null"]}, "string", True),
        ({"type": ["string", "null"]}, {"anyOf": [{"type": "integer"}, {"type": "null"}]}, False),
        ({"enum": ["a", "b"]}, {"enum": ["b"]}, True),
        ({"enum": ["a"]}, {"enum": ["b"]}, False),
        (FILE, FILE, True),
        (schema(rows="array"), FILE, False),
        ("string", FILE, False),
        (array({"type": "string"}), array({"type": "object"}), False),
        (schema("next", next=TREE), schema("next", next=TREE), True),
    ],
)
def test_which_fields_can_supply_which(given, wanted, fits):
    assert supplies(schema(x=given), schema(x=wanted), "x") is fits


VALUES = {"string": ["", "x"], "integer": [0, 1], "boolean": [False, True]}
NAMES = "abc"


def random_schema(rng):
    if rng.random() < 0.25:
        return {}
    fields = {name: rng.choice(list(VALUES)) for name in rng.sample(NAMES, rng.randint(1, 2))}
    return schema(*(name for name in fields if rng.random() < 0.5), **fields)


def random_nodes(rng, prefix):
    nodes = []
    for number in range(rng.randint(1, 3)):
        paths = [f"$input.{name}" for name in NAMES]
        for node in nodes:
            fields = node.choices[0].output_schema.get("properties", NAMES) if node.choices else ""
            paths += [f"$steps.{node.name}.{name}" for name in fields]
        node = Node(id=f"{prefix}s{number}", when=rng.choice([None, None, rng.choice(paths)]))
        if rng.random() < 0.3:
            either = {"first": rng.sample(paths, 2)}
            node.bindings = {rng.choice(NAMES): rng.choice([rng.choice(paths), either])}
        if not prefix and rng.random() < 0.3:
            inner = random_nodes(rng, f"{node.id}/")
            node.workflow = Workflow(name="flow", nodes=inner, input_schema=random_schema(rng))
        else:
            node.choices = [random_contract(rng) for _ in range(rng.choice([1, 1, 2]))]
        nodes.append(node)
    return nodes


def random_contract(rng):
    policy = {rng.choice(NAMES): {"action": "skip"}} if rng.random() < 0.15 else {}
    schemas = {"input_schema": random_schema(rng), "output_schema": random_schema(rng)}
    return Contract(name="skill", version="1", empty_output_policy=policy, **schemas)


def random_value(rng, of):
    fields = of.get("properties") or {name: {"type": rng.choice(list(VALUES))} for name in NAMES}
    kept = [name for name in fields if name in of.get("required", []) or rng.random() < 0.6]
    return {name: rng.choice(VALUES[fields[name]["type"]]) for name in kept}


def finishes(rng, plan):
    outputs = {}
    while (position := advance(plan, outputs)).ready:
        [at] = position.ready
        if violation(at.params(), at.contract.input_schema):
            return False
        outputs[at.node.id] = random_value(rng, at.contract.output_schema)
    return isinstance(position.end, Finished)


def test_no_plan_that_can_run_is_refused():
    refused = 0
    for seed in range(1500):
        rng = random.Random(seed)
        root = Workflow(nodes=random_nodes(rng, ""))
        plan = Plan(skills=[], root=root, inputs=random_value(rng, {}))
        if errors := [p for p in check_bindings(root, plan.inputs) if p.severity == "error"]:
            refused += 1
            assert not any(finishes(rng, plan) for _ in range(10)), (seed, errors)
    assert 300 < refused < 1200
