"""Spares a submit the check of its bindings when inputs of the same shape have passed it.

The check sees values in two ways: their shape, and its tests of them against schemas. If both come
out as before, so does the check.
"""

from collections.abc import Hashable

from skillrail.catalog.typecheck.bindings import check_bindings
from skillrail.catalog.typecheck.inference import ValueTest
from skillrail.catalog.workflow.contract import Workflow
from skillrail.catalog.workflow.problems import Problem
from skillrail.sdk.values import Json

MAX_SHAPES = 64
#: Larger inputs are checked in full, which then costs little beside storing them.
MAX_VALUES = 200


class RememberedChecks:
    def __init__(self, root: Workflow) -> None:
        self._root = root
        self._passed: dict[Hashable, list[ValueTest]] = {}

    def __call__(self, given: Json) -> list[Problem]:
        shape = _shape_of(given)
        earlier = self._passed.get(shape)
        if earlier is not None and all(test(given) for test in earlier):
            return []
        tests: list[ValueTest] = []
        problems = check_bindings(self._root, given, tests)
        if shape and not problems:
            if len(self._passed) >= MAX_SHAPES:
                self._passed.clear()
            self._passed[shape] = tests
        return problems


def _shape_of(given: Json) -> Hashable | None:
    """Every name and length in it, and whether each value is null, false or true."""
    shape: list[Hashable] = []
    values: list[object] = [given]
    for value in values:
        if isinstance(value, dict):
            shape.append(tuple(value))
            values += value.values()
        elif isinstance(value, list):
            shape.append(range(len(value)))
            values += value[: MAX_VALUES + 1]
        else:
            shape.append(None if value is None else bool(value))
        if len(values) > MAX_VALUES:
            return None
    return tuple(shape)
