"""What `skills check` and the planner say of branches, waits and undo, as people type them."""

import textwrap

import pytest

from skillrail import Refusal
from skillrail.catalog.checks.check import full_check, quick_check
from skillrail.planning.planner import Planner
from tests.planning_kit import ask
from tests.skill_folders import schema

HEAD = "---\nname: flow\ndescription: A flow.\ninternal: true\nmain_workflow:\n"
TWO = "- {id: a, use: order}\n- {id: b, use: order}\n"


@pytest.fixture
def flow(folders):
    order = schema("total", total="number", lines="array", until="string")
    folders.add("order", internal=True, input_schema=schema(closed=True), output_schema=order)
    takes, gives = schema("total", total="number"), schema("charge_id", charge_id="string")
    folders.add("charge", internal=True, input_schema=takes, output_schema=gives)
    refund = schema("charge_id", "total", charge_id="string", total="number")
    folders.add("refund", internal=True, input_schema=refund)
    folders.add("say", internal=True, input_schema=schema("text", text="string"))
    folders.add("inner", internal=True, input_schema=takes, main_workflow=[{"use": "charge"}])

    def write(steps):
        """Returns the catalogue, and the line that is marked with `#!`."""
        text = f"{HEAD}{textwrap.dedent(steps).strip()}\n---\n"
        folders.write("flow/SKILL.md", text)
        return folders.catalog(), text.partition("#!")[0].count("\n") + 1

    return write


@pytest.mark.parametrize(
    "steps",
    [
        "- {use: order}\n- {sleep: 90}\n- {use: charge, needs: order, undo: refund}",
        "- use: say\n  needs: a, b\n  with: {text: $steps.b.until}\n"
        "- {id: a, use: order, needs: []}\n- {id: b, use: order, needs: []}",
        "- {wait_for: paid, timeout: 3 days}\n- {sleep: 1h30m}\n- {sleep: 1 hour 5 min}",
        "- sleep: 2099-01-31T09:00:00Z\n- sleep: 2099-01-31 09:00\n- sleep: 2099-01-31",
        "- {use: order}\n- {sleep: $steps.order.until}\n"
        "- {use: charge, with: {total: $last_output.total}}",
        "- {use: charge, for_each: [1], with: {total: $item}, undo: {use: refund, "
        "with: {charge_id: $steps.charge.charge_id, total: $item}}}",
        "- {use: inner, for_each: [1], with: {total: $item}}\n"
        "- {use: say, for_each: $steps.inner.items, with: {text: $item.charge_id}}",
    ],
)
def test_what_people_type_is_read(flow, steps):
    catalog, _ = flow(steps)
    assert quick_check(catalog) == []
    assert Planner(catalog).plan(ask(skills=["flow"])).warnings == []


UNNEEDED = "does not need a, which may not have finished. Add a to its `needs`"
FAULTS = {
    "- id: a\n  use: order\n  needs: [b] #!\n- {id: b, use: order}": "a -> b -> a. Take one",
    "- {id: a, use: order, needs: a} #!": "a -> a",
    "- use: order\n- use: charge\n  needs: [ordr] #!": "Did you mean order?",
    "- use: order\n- use: charge\n  needs: #!": "write [] to start at once",
    "- use: order\n- use: charge\n  depends_on: [order] #!": "Did you mean needs?",
    "- {id: a, use: order}\n- use: order\n  id: a #!": "Two steps have the id a",
    f"{TWO}- use: charge\n  needs: []\n  with:\n    total: $steps.a.total #!": UNNEEDED,
    **{
        f"{TWO}- use: order\n  needs: []\n  {key}: $steps.a.lines #!": UNNEEDED
        for key in ("when", "unless", "for_each", "approval")
    },
    f"{TWO}- needs: []\n  sleep: $steps.a.until #!": UNNEEDED,
    "- use: order\n- use: charge\n  needs: [] #!": "Add order to its `needs`",
    "- use: order\noutput:\n  n: $steps.ordr.total #!": "Did you mean order?",
    "- use: order\n- sleep: -5m #!": "negative",
    "- id: a\n  sleep: tomorrow #!": "or a time such as",
    "- sleep: 2099-02-30T09:00 #!": "not a time",
    "- wait_for: paid\n  timeout: 3 fortnights #!": "not a duration such as",
    "- use: order\n  backoff: -1 #!": "negative",
    "- use: order\n- sleep: $steps.order.lines #!": "Point it at a duration or a time",
    "- use: order\n  undo: refund #!": "nothing supplies refund.charge_id",
    "- use: order\n  undo: refnd #!": "Did you mean refund?",
    "- use: order\n  undo: inner #!": "is a workflow",
    "- use: order\n  undo: [refund, say] #!": "must be one skill's name",
    "- use: order\n  undo:\n    use: say\n    with: {text: $steps.order.total} #!": "not string",
    "- wait_for: paid\n  schema: {type: dict} #!": "must be one of array",
    "- wait_for: paid\n  schema: {sum: {type: number}} #!": "fields go under `properties`",
    "- wait_for: order paid #!": "not a signal's name",
    "- sleep: 5\n  timeout: 5 #!": "timeout does nothing",
    "- wait_for: paid\n  undo: refund #!": "undo does nothing",
    "- use: order\n  approval_timeout: 2d #!": "add `approval: true`",
    "- use: order\n  on_failure: undo #!": "belongs at the top",
    "- use: order\n  max_parallel: 2 #!": "without `for_each`",
    "- use: inner\n  max_retries: 2 #!": "Put it on that workflow's steps",
    "- {wait_for: paid, schema: {properties: {sum: {type: number}}}}\n"
    "- {use: say, with: {text: $steps.paid.data.sum}} #!": "it is number, not string",
    "- {wait_for: paid}\n- {use: order, unless: $steps.paid.recieved} #!": "it has received, data",
    "- {use: inner, for_each: [1], with: {total: $item}}\n"
    "- {use: say, for_each: $steps.inner.items, with: {text: $item.id}} #!": "it has charge_id",
    "- {use: inner, for_each: [1], with: {total: one}} #!": "does not fit inner.total",
}


@pytest.mark.parametrize("steps", FAULTS)
def test_a_fault_is_an_error_with_its_file_its_line_and_a_remedy(flow, steps):
    catalog, line = flow(steps)
    [problem] = [p for p in quick_check(catalog) if p.severity == "error"]
    assert problem.path.endswith("flow/SKILL.md")
    assert problem.message.startswith(f"line {line}: ") and FAULTS[steps] in problem.message
    if "max_parallel" not in steps and "{sum: {type: number}} #!" not in steps:
        with pytest.raises(Refusal, match=f"flow/SKILL.md, line {line}: "):
            Planner(catalog).plan(ask(skills=["flow"]))


def test_the_full_check_holds_a_signals_schema_to_the_standard(flow):
    catalog, line = flow("- wait_for: paid\n  schema: {minLength: -1} #!")
    [problem] = full_check(catalog)
    assert (problem.code, problem.message[:7]) == ("INVALID_SCHEMA", f"line {line}:")


@pytest.mark.parametrize(
    ("inputs", "said"), [({}, "needs the input until"), ({"until": "soon"}, "not a duration")]
)
def test_a_sleep_that_an_input_gives_is_checked_before_the_run(flow, inputs, said):
    catalog, _ = flow("- use: order\n- sleep: $input.until")
    with pytest.raises(Refusal, match=said):
        Planner(catalog).plan(ask(skills=["flow"], inputs=inputs))
