"""Joins what a language model plans after a failure to the steps that have finished."""

from dataclasses import dataclass

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.catalog.workflow.freeze import catalog_warnings, freeze
from skillrail.engine.flow import advance
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs
from skillrail.planning.assemble import checked, place_values
from skillrail.planning.coverage.account import MAX_PHRASE
from skillrail.planning.draft import Call
from skillrail.planning.llm.prompt import abridged
from skillrail.sdk.errors import Refusal
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json


@dataclass(frozen=True)
class FailedStep:
    plan: Plan
    outputs: Outputs
    failed_step_id: str
    error: Json

    def facts(self) -> Json:
        """What the model is told."""
        finished = [
            {"step": node.id, "skill": _skill_of(node), "output": abridged(output)}
            for node in self._kept()
            for step in list(node.steps())[-1:]
            for output in [self.outputs.get(step.id) or {}]
        ]
        failed = {
            "skill": _skill_of(self._failed()),
            "parameters": abridged(_next_call(self.plan, self.outputs)[1]),
            "error": {key: self.error.get(key) for key in ("code", "message", "suggestion")},
        }
        return {"first_plan": self.plan.skills, "finished": finished, "failed": failed}

    def continued(self, calls: list[Call], catalog: Catalog, request: str) -> Plan:
        """Raises Refusal where `calls` repeat a finished step, or the failure as it was."""
        kept = self._kept()
        inputs, sources, bindings = place_values(calls, dict.fromkeys(self.plan.inputs), apart=True)
        chain = [
            WorkflowStep(id=step_id, use=[call.skill.name], bindings=bound)
            for step_id, call, bound in zip(self._new_ids(calls), calls, bindings, strict=True)
        ]
        fresh = [_prefixed(node) for step in chain for node in freeze(catalog, [step]).nodes]
        self._refuse_repeats(fresh)
        root = Workflow(nodes=[*kept, *fresh])
        plan = self.plan.model_copy(
            update={
                "skills": [_skill_of(node) for node in root.nodes],
                "root": root,
                "inputs": self.plan.inputs | inputs,
                "sources": self.plan.sources | sources,
                "reason": f"The language model planned again after {self.failed_step_id} "
                f"failed with {self.error.get('code')}.",
                "warnings": catalog_warnings(catalog, root),
            }
        )
        checked(plan, catalog)
        if _next_call(plan, self.outputs) == _next_call(self.plan, self.outputs):
            raise Refusal("That is the step that failed, with the same parameters.")
        asked_for = _effects(self.plan, self.outputs)
        if any(effect not in asked_for for effect in _effects(plan, self.outputs)):
            plan.unused = plan.unused or [request[:MAX_PHRASE]]  # so that a person sees it first
        return plan

    def _failed(self) -> Node:
        step_id = self.failed_step_id.partition("[")[0]
        return next(n for n in self.plan.root.nodes if any(s.id == step_id for s in n.steps()))

    def _kept(self) -> list[Node]:
        return self.plan.root.nodes[: self.plan.root.nodes.index(self._failed())]

    def _new_ids(self, calls: list[Call]) -> list[str]:
        """An id is taken by a step that has run; one that never started is free again."""
        spent = [*self._kept(), self._failed()]
        taken = {part.id for node in spent for part in (node, *node.steps())}
        ids = []
        for call in calls:
            step_id, repeat = call.skill.name, 1
            while step_id in taken:
                repeat += 1
                step_id = f"{call.skill.name}_{repeat}"
            taken.add(step_id)
            ids.append(step_id)
        return ids

    def _refuse_repeats(self, fresh: list[Node]) -> None:
        # An item of a fan-out may have finished though its step has not.
        done = {
            choice.name
            for step in self.plan.root.steps()
            if self.outputs.get(step.id) is not None
            or (step.for_each is not None and self.failed_step_id.partition("[")[0] == step.id)
            for choice in step.choices
        }
        for node in fresh:
            if again := done & {choice.name for step in node.steps() for choice in step.choices}:
                raise Refusal(f"{min(again)} has finished, and must not run again.")


def _skill_of(node: Node) -> str:
    return str(node.workflow.name) if node.workflow else node.choices[0].name


def _effects(plan: Plan, outputs: Outputs) -> list[tuple[str, list[Json]]]:
    steps = (step for step in plan.upcoming(outputs) if step.is_effect)
    return [(step.node.choices[0].name, step.known_inputs()) for step in steps]


def _next_call(plan: Plan, outputs: Outputs) -> tuple[str, Json]:
    if not (at := next(iter(advance(plan, outputs).ready), None)):
        return "", {}
    meant = {*properties(at.contract.input_schema), *at.node.bindings}
    return at.contract.name, {k: v for k, v in at.params().items() if k in meant or not meant}


def _prefixed(node: Node) -> Node:
    """A workflow frozen alone lends its steps no prefix, which they need beside other steps."""
    for workflow in node.workflow.workflows() if node.workflow else []:
        for inner in workflow.nodes:
            inner.id = f"{node.id}/{inner.id}"
    return node
