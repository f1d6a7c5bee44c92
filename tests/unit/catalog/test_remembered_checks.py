"""The two shortcuts of a submit must never change a verdict."""

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from skillrail.catalog.typecheck import remembered
from skillrail.catalog.typecheck.bindings import check_bindings
from skillrail.catalog.workflow.built_in import sleep_contract
from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.sdk.schemas import violation

SCALARS = st.sampled_from([None, True, False, 0, 1, 7, 1.5, "", "a", "5m", "long text"])
VALUES = st.recursive(
    SCALARS,
    lambda v: st.lists(v, max_size=2) | st.dictionaries(st.sampled_from("xy"), v),
    max_leaves=3,
)


def skill(name, properties, **more):
    return [Contract(name=name, version="1", input_schema={"properties": properties, **more})]


ROOT = Workflow(
    nodes=[
        Node(id="a", choices=skill("a", {"n": {"maximum": 5}}, **{"not": {"const": {"n": 1.5}}})),
        Node(
            id="b",
            when="$input.go",
            bindings={"text": "$input.deep.x"},
            choices=skill("b", {"text": {"type": "string", "maxLength": 3}}, required=["text"]),
        ),
        Node(id="c", sleep="$input.wait", when="$input.wait", choices=[sleep_contract()]),
    ]
)
INPUTS = st.fixed_dictionaries(
    {"n": SCALARS},
    optional={
        "go": SCALARS,
        "wait": SCALARS,
        "deep": st.fixed_dictionaries({"x": SCALARS}) | VALUES,
    },
)
CHECK = remembered.RememberedChecks(ROOT)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(INPUTS)
def test_a_remembered_check_finds_what_a_fresh_one_does(inputs):
    assert CHECK(inputs) == check_bindings(ROOT, inputs)


def test_other_values_of_one_shape_are_only_tested(monkeypatch):
    check = remembered.RememberedChecks(ROOT)
    assert check({"n": 1, "go": True, "deep": {"x": "a"}}) == []
    assert check({"n": 7, "go": True, "deep": {"x": "a"}})
    assert check({"n": 1, "go": True, "deep": {"x": "long text"}})
    monkeypatch.delattr(remembered, "check_bindings")
    assert check({"n": 2, "go": "yes", "deep": {"x": "b"}}) == []


TYPES = st.sampled_from(["object", "array", "string", "boolean", "integer", "number", ["null"]])
SCHEMAS = st.recursive(
    st.booleans() | st.fixed_dictionaries({}, optional={"type": TYPES}),
    lambda part: st.fixed_dictionaries(
        {},
        optional={
            "type": TYPES,
            "items": part,
            "additionalProperties": part,
            "properties": st.dictionaries(st.sampled_from("xy"), part),
            "required": st.just(["x"]),
        },
    ),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(VALUES, SCHEMAS.filter(lambda schema: isinstance(schema, dict)))
def test_plain_schemas_are_judged_as_the_validator_does(value, schema):
    assert (violation(value, schema) is None) == Draft202012Validator(schema).is_valid(value)
