"""Adds the step that a chain lacks, when exactly one skill can supply the missing inputs."""

from collections.abc import Collection, Iterable

from skillrail.catalog.manifest import Manifest
from skillrail.catalog.typecheck.shapes import ANYTHING, Shape, supplies
from skillrail.planning.draft import Call
from skillrail.sdk.schemas import properties


def sole_producer(
    calls: list[Call], missing: Collection[str], given: Collection[str], skills: Iterable[Manifest]
) -> tuple[int, Manifest] | None:
    """Where a producer goes in the chain, and which it is."""
    at_hand, chosen = set(given), {call.skill.name for call in calls}
    for place, call in enumerate(calls):
        at_hand |= call.values.keys()
        required = call.skill.input_schema.get("required", [])
        if lacking := [name for name in missing if name in required and name != "file"]:
            able = [
                skill
                for skill in skills
                if skill.name not in chosen
                and skill.status == "active"
                and skill.idempotent is True
                and at_hand.issuperset(skill.input_schema.get("required", []))
            ]
            for name in lacking:
                fitting = [skill for skill in able if _can_feed(skill, call.skill, name)]
                if len(fitting) == 1:
                    return place, fitting[0]
            return None
        at_hand |= properties(call.skill.output_schema).keys()
    return None


def _can_feed(producer: Manifest, consumer: Manifest, name: str) -> bool:
    if not supplies(producer.output_schema, consumer.input_schema, name):
        return False
    wanted = Shape.of(consumer.input_schema).field(name) or ANYTHING
    is_structured = any(variant.types & {"array", "object"} for variant in wanted.variants())
    # Many skills give a `title` or a `text`. Such a match is chance unless the two are kin.
    is_kin = producer.category == consumer.category or any(
        dependency.skill == producer.name for dependency in consumer.dependencies
    )
    return is_kin or (is_structured and "string" not in wanted.types)
