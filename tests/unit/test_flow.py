"""How a plan is walked: bindings, conditions, nesting and skips."""

import pytest

from skillrail import SkillError
from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.engine.flow import Finished, Ready, advance
from skillrail.engine.plan import Plan


def takes(*names, **typed):
    return {"type": "object", "properties": {name: {} for name in names} | typed}


def skill(name, **fields):
    return Contract(name=name, version="1", **fields)


def step(id, schema=None, contract=None, **fields):
    return Node(id=id, choices=[skill(id, input_schema=schema or {}, **contract or {})], **fields)


def at(nodes, inputs=None, outputs=None, **root):
    plan = Plan(skills=[], root=Workflow(nodes=nodes, **root), inputs=inputs or {})
    return advance(plan, outputs or {})


def test_an_input_takes_the_newest_output_of_its_name_else_the_runs_input():
    nodes = [step("a", takes("unused")), step("b"), step("c", takes("x", "y", "z"))]
    inputs, outputs = {"x": 0, "z": 0, "unused": 0}, {"a": {"x": 1, "y": 1}, "b": {"x": 2, "w": 2}}
    assert at(nodes, inputs, outputs).ready[0].params() == {"x": 2, "y": 1, "z": 0}


def test_a_skill_with_no_schema_sees_everything_and_a_closed_one_only_its_own():
    inputs, outputs = {"n": 1}, {"a": {"m": 2}}
    assert at([step("a"), step("b")], inputs, outputs).ready[0].params() == {"n": 1, "m": 2}
    closed = takes("m") | {"additionalProperties": False}
    assert at([step("a"), step("b", closed)], inputs, outputs).ready[0].params() == {"m": 2}


def test_bindings_follow_paths_and_leave_other_text_alone():
    bindings = {
        "path": "$steps.a.rows.1.name",
        "nested": {"list": ["$input.n", "$input.absent"]},
        "last": "$last_output.rows.0",
        "first": {"first": ["$input.absent", "$input.null", "$input.n"]},
        "price": "$5",
        "absent": "$input.absent",
    }
    nodes = [
        step("a"),
        step("b", takes("path") | {"additionalProperties": False}, bindings=bindings),
    ]
    ready = at(nodes, {"n": 0, "null": None}, {"a": {"rows": [7, {"name": "$input.n"}]}}).ready[0]
    assert ready.params() == {
        "path": "$input.n",
        "nested": {"list": [0, None]},
        "last": 7,
        "first": 0,
        "price": "$5",
    }


def test_null_gives_way_to_a_default_unless_the_schema_allows_it():
    schema = takes(a={"type": "string", "default": "x"}, b={"type": ["string", "null"]})
    assert at([step("s", schema)], {"a": None, "b": None}).ready[0].params() == {
        "a": "x",
        "b": None,
    }


@pytest.mark.parametrize("value", [False, 0, "", [], None])
def test_when_and_unless(value):
    nodes = [step("a", when="$input.flag"), step("b", unless="$input.flag")]
    position = at(nodes, {"flag": value})
    assert (position.ready[0].node.id, position.skipped) == ("b", ["a"])
    position = at(nodes, {"flag": "yes"}, {"a": {"n": 1}})
    assert (position.end, position.skipped) == (Finished({"n": 1}), ["b"])


def test_a_nested_workflow_has_its_own_input_steps_and_output():
    inner = Workflow(
        name="inner",
        nodes=[step("outer/a", takes("v"), bindings={"v": "$input.given"})],
        input_schema=takes("given"),
        output={"total": "$steps.a.n"},
    )
    nodes = [
        step("a"),
        Node(id="outer", workflow=inner, bindings={"given": "$steps.a.n"}),
        step("z", takes("total", "n")),
    ]
    assert at(nodes, {}, {"a": {"n": 1}}).ready[0].params() == {"v": 1}
    assert at(nodes, {}, {"a": {"n": 1}, "outer/a": {"n": 5}}).ready[0].params() == {
        "total": 5,
        "n": 1,
    }


def test_approval_of_a_workflow_comes_before_its_first_step_only():
    inner = Workflow(name="w", nodes=[step("w/a", when=False), step("w/b"), step("w/c")])
    nodes = [Node(id="w", workflow=inner, approval=True)]
    assert at(nodes).ready[0].needs_approval
    assert not at(nodes, {}, {"w/a": None, "w/b": {}}).ready[0].needs_approval


def test_the_first_skill_that_accepts_the_input_is_used():
    choices = [skill(kind, input_schema=takes(x={"type": kind})) for kind in ("integer", "string")]
    nodes = [Node(id="s", choices=choices)]
    assert at(nodes, {"x": "a"}).ready[0].contract.name == "string"
    assert at(nodes, {"x": 1}).ready[0].contract.name == "integer"
    refused = at(nodes, {"x": []}).end
    assert isinstance(refused, SkillError) and refused.code == "INVALID_INPUT"


def test_an_empty_field_skips_the_steps_that_need_it_and_those_that_need_them():
    nodes = [
        step("read", contract={"empty_output_policy": {"rows": {"action": "skip"}}}),
        step("total", takes("rows"), {"output_schema": takes("sum")}),
        step("post", takes("text"), bindings={"text": "$steps.total.sum"}),
        step("chart", takes("sum")),
        step("tidy", takes("other")),
    ]
    position = at(nodes, {}, {"read": {"rows": []}})
    assert (position.ready[0].node.id, position.skipped) == ("tidy", ["total", "post", "chart"])
    settled = {"read": {"rows": []}, "total": None, "post": None, "chart": None}
    assert at(nodes, {}, settled).ready[0].node.id == "tidy"
    assert at(nodes, {}, {"read": {"rows": 0}}).ready[0].node.id == "total"


def test_for_each_needs_a_list():
    nodes = [step("s", takes("v"), for_each="$input.xs", bindings={"v": "$item.v"})]
    ready = at(nodes, {"xs": [{"v": 1}, {"v": 2}]}).ready[0]
    assert isinstance(ready, Ready) and ready.params(1)["v"] == 2
    assert "must be a list" in at(nodes, {"xs": "abc"}).end.message


def test_a_workflows_output_is_checked():
    schema = {"required": ["sum"]}
    assert (
        at([step("a")], {}, {"a": {}}, name="w", output_schema=schema).end.code == "INVALID_OUTPUT"
    )


def ready_ids(position):
    return [ready.node.id for ready in position.ready]


def test_a_step_sees_only_its_ancestors_and_the_last_listed_wins():
    nodes = [step("a"), step("b", needs=[]), step("c", needs=[]), step("j", needs=["b", "a"])]
    assert ready_ids(at(nodes)) == ["a", "b", "c"]
    assert ready_ids(at(nodes, {}, {"b": {}})) == ["a", "c"]
    position = at(nodes, {}, {"c": {"x": 3, "y": 3}, "b": {"x": 2}, "a": {"x": 1}})
    assert position.ready[0].params() == {"x": 2}


def test_the_output_is_the_last_listed_steps_once_all_have_ended():
    nodes = [step("a", needs=["b"]), step("b", needs=[])]
    assert at(nodes, {}, {"b": {"n": 2}}).end is None
    assert at(nodes, {}, {"b": {"n": 2}, "a": {"n": 1}}).end == Finished({"n": 2})


def test_a_kept_output_does_not_let_a_step_pass_an_unfinished_ancestor():
    assert ready_ids(at([step("a"), step("b"), step("c")], {}, {"b": {}})) == ["a"]


def test_an_error_between_steps_leaves_other_branches_ready():
    nodes = [step("a", for_each="$input.xs"), step("b", needs=[])]
    position = at(nodes, {"xs": 1}, on_failure="undo")
    assert (ready_ids(position), position.end.code, position.undo) == (["b"], "INVALID_INPUT", "")


def test_each_first_step_of_a_workflow_needs_its_approval():
    inner = Workflow(name="w", nodes=[step("w/a"), step("w/b", needs=[]), step("w/c")])
    nodes = [Node(id="w", workflow=inner, approval=True)]
    assert [ready.needs_approval for ready in at(nodes, {}, {"w/b": {}}).ready] == [True, False]


def test_an_item_gets_its_whole_list_only_if_it_asks_or_its_run_was_stored_so():
    each, inputs = {"for_each": "$input.rows", "bindings": {"row": "$item"}}, {"rows": [7], "n": 1}
    assert at([step("s", takes("rows"), **each)], inputs).ready[0].params(0)["rows"] == [7]

    plan = Plan(skills=[], root=Workflow(nodes=[step("s", **each)]), inputs=inputs)
    assert advance(Plan.read(plan.written()), {}).ready[0].params(0) == {"row": 7, "n": 1}
    old = Plan.read(f"{plan.written().splitlines()[0]}\n{plan.root.model_dump_json()}")
    for stored in (old, Plan.read(old.written())):
        assert advance(stored, {}).ready[0].params(0) == {"row": 7, **inputs}
