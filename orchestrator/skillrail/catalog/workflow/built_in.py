"""Contracts for the steps that call no skill. Any worker can take them."""

from skillrail.catalog.workflow.contract import BUILT_IN, Contract, Workflow
from skillrail.sdk.values import Json

#: The one input of a wait: its `sleep` or its `timeout`.
WAKE_AFTER = "wake_after"

_INPUT = {"type": "object", "properties": {WAKE_AFTER: {}}, "additionalProperties": False}


def sleep_contract() -> Contract:
    output = {"type": "object", "additionalProperties": False}
    return _contract("skillrail.sleep", _INPUT, output)


def wait_for_contract() -> Contract:
    fields = {"received": {"type": "boolean"}, "data": {}}
    output = {"type": "object", "properties": fields, "required": [*fields]}
    return _contract("skillrail.wait_for", _INPUT, output | {"additionalProperties": False})


def each_contract(workflow: Workflow) -> Contract:
    """Stands for the workflow of a `for_each` step, whose items take and give what it does."""
    return _contract(str(workflow.name), workflow.open_input_schema, workflow.output_schema)


def _contract(name: str, input_schema: Json, output_schema: Json) -> Contract:
    return Contract(
        name=name,
        version=BUILT_IN,
        idempotent=True,
        max_retries=6,
        input_schema=input_schema,
        output_schema=output_schema,
    )
