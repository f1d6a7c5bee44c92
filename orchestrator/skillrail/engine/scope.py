"""What the steps of one workflow can see, and how a step's input is built from it."""

from collections.abc import Mapping, Set
from typing import Any

from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.catalog.workflow.references import alternatives, is_reference
from skillrail.sdk.schemas import allows_null, properties
from skillrail.sdk.values import MISSING, Json, dig, is_empty

#: Each settled step's output, by id; None for a skipped step.
Outputs = Mapping[str, Json | None]


def undeclared_inputs(root: Workflow, inputs: Json) -> set[str]:
    """An input that no schema names goes to every step whose schema allows other fields."""
    undeclared = set(inputs)
    for skill in root.skills():
        if not undeclared:
            break
        undeclared -= properties(skill.input_schema).keys()
    return undeclared


class Withheld(Exception):
    """A step needs a field that came out empty under `empty_output_policy: skip`."""


class Scope:
    def __init__(self, inputs: Json, undeclared: Set[str]) -> None:
        self.visible: Json = {"$input": inputs, "$steps": {}}
        self.undeclared = undeclared
        self._fields = dict(inputs)
        self._withheld_fields: set[str] = set()
        self._withheld: set[str] = set()

    def copy(self) -> "Scope":
        """As it is now, whatever is added later."""
        other = Scope(self._fields, self.undeclared)
        other.visible = self.visible | {"$steps": dict(self.visible["$steps"])}
        other._withheld_fields, other._withheld = set(self._withheld_fields), set(self._withheld)
        return other

    def for_undo(self, node: Node, params: Json, output: Json) -> "Scope":
        """References also see the step's output. Names come from that, then from its input."""
        other = Scope(params | output, self.undeclared)
        steps = self.visible["$steps"] | {node.name: output}
        other.visible = self.visible | {"$steps": steps, "$last_output": output}
        return other

    def add(self, node: Node, output: Json) -> None:
        self.visible["$steps"][node.name] = output
        if node.sleep is not None:  # it gives nothing, so the last output is still the one before
            return
        self.visible["$last_output"] = output
        self._fields.update(output)
        empty = {
            field
            for contract in node.choices
            for field, policy in contract.empty_output_policy.items()
            if policy.action == "skip" and node.for_each is None and is_empty(dig(output, field))
        }
        self._withheld_fields = self._withheld_fields - output.keys() | empty
        self._withheld = {path for path in self._withheld if not path.startswith("$last_output")}
        for field in empty:
            self._withheld |= {f"$steps.{node.name}.{field}", f"$last_output.{field}"}

    def withhold(self, node: Node) -> None:
        """The steps that need this one's output are skipped with it."""
        self._withheld.add(f"$steps.{node.name}")
        producer = node.workflow or node.choices[0]
        self._withheld_fields |= properties(producer.output_schema).keys() - self._fields.keys()

    def holds(self, condition: object) -> bool:
        value = self.resolve(condition, needed=False)
        return value is not MISSING and bool(value)

    def output_of(self, workflow: Workflow) -> Any:
        binding = "$last_output" if workflow.output is None else workflow.output
        return self.resolve(binding, needed=False)

    def input_for(self, bindings: Json, schema: Json, item: Any = MISSING) -> Json:
        """Each field from `bindings`, else the newest output of that name, else the input."""
        declared = properties(schema)
        if (declared.keys() - bindings.keys()) & self._withheld_fields:
            raise Withheld
        others = schema.get("additionalProperties")
        if others is False:
            wanted = set(declared)
        elif others or not declared:
            wanted = set(self._fields)
        else:
            wanted = declared.keys() | self.undeclared
        params = {name: value for name, value in self._fields.items() if name in wanted}
        params |= {name: self.resolve(binding, item) for name, binding in bindings.items()}
        defaults = {name: part["default"] for name, part in declared.items() if "default" in part}
        return defaults | {
            name: value
            for name, value in params.items()
            if value is not MISSING and (value is not None or allows_null(schema, name))
        }

    def resolve(self, binding: Any, item: Any = MISSING, *, needed: bool = True) -> Any:
        if is_reference(binding):
            if needed and any(f"{binding}.".startswith(f"{path}.") for path in self._withheld):
                raise Withheld
            return dig({**self.visible, "$item": item}, binding)
        if (options := alternatives(binding)) is not None:
            values = (self.resolve(option, item, needed=False) for option in options)
            return next((v for v in values if v is not MISSING and v is not None), MISSING)
        if isinstance(binding, dict):
            return {key: self._or_null(part, item, needed) for key, part in binding.items()}
        if isinstance(binding, list):
            return [self._or_null(part, item, needed) for part in binding]
        return binding

    def _or_null(self, binding: Any, item: Any, needed: bool) -> Any:
        value = self.resolve(binding, item, needed=needed)
        return None if value is MISSING else value
