"""Whether the submitter was granted what a skill requires."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from skillrail.catalog.workflow.contract import Contract, Workflow
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs
from skillrail.sdk.errors import Refusal, SkillError


def refuse_if_denied(plan: Plan, granted: Sequence[str], outputs: Outputs | None = None) -> None:
    """Refuses a run that is sure to be denied later, before its earlier steps take effect."""
    if error := sure_denial(plan, granted, outputs):
        raise Refusal(
            error.message,
            code=error.code,
            suggestion="Add it to the setting `permissions`, or to those of the caller's token.",
        )


def sure_denial(
    plan: Plan, granted: Sequence[str], outputs: Outputs | None = None
) -> SkillError | None:
    for outer in plan.upcoming(outputs) if denial(plan.root.skills(), granted) else []:
        for step in (outer, *outer.inner_steps()):
            # An effect must not take place if its undo would be denied.
            undo = step.node.undo.choices if step.node.undo else []
            ways = [denial([*step.within, choice, *undo], granted) for choice in step.node.choices]
            if step.is_sure and all(ways):
                return ways[0]
    return None


def is_granted(needed: str, granted: Sequence[str]) -> bool:
    return any(fnmatchcase(needed, grant) for grant in granted)


def denial(skills: Iterable[Contract | Workflow], granted: Sequence[str]) -> SkillError | None:
    """The error for the first permission that no grant, such as `tickets.*`, covers."""
    for skill in skills:
        for needed in skill.required_permissions:
            if not is_granted(needed, granted):
                return SkillError(
                    f"{skill.name} needs the permission {needed}, which was not granted.",
                    code="PERMISSION_DENIED",
                    suggestion=f"Add {needed} to the setting `permissions`, then retry the run.",
                )
    return None
