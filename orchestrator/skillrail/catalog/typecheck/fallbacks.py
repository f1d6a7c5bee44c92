"""A fallback gets the failed step's input, and its output stands in for that step's."""

from collections.abc import Iterator

from skillrail.catalog.typecheck.shapes import Shape, misfit
from skillrail.catalog.workflow.contract import Contract
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json


def fallback_misfits(contract: Contract) -> Iterator[str]:
    for other in (fallback.then for fallback in contract.fallbacks):
        inputs = _misfits(
            "input", (contract.name, contract.input_schema), (other.name, other.input_schema)
        )
        outputs = _misfits(
            "output", (other.name, output_schema_of(other)), (contract.name, contract.output_schema)
        )
        for cause in (*inputs, *outputs):
            yield f"The fallback {other.name} does not fit {contract.name}: {cause}."


def output_schema_of(contract: Contract) -> Json:
    """The output as later steps see it, with the old names of renamed fields."""
    schema, fields = contract.output_schema, properties(contract.output_schema)
    aliases = {old: new for old, new in contract.output_aliases.items() if new in fields}
    if not aliases:
        return schema
    required = schema.get("required", [])
    return schema | {
        "properties": {old: fields[new] for old, new in aliases.items()} | fields,
        "required": [*required, *(old for old, new in aliases.items() if new in required)],
    }


def _misfits(side: str, giver: tuple[str, Json], taker: tuple[str, Json]) -> Iterator[str]:
    given, wanted = Shape.of(giver[1]), Shape.of(taker[1])
    defaulted = [k for k, part in properties(taker[1]).items() if "default" in part]
    for name in dict.fromkeys([*wanted.required, *wanted.names]):
        offer, need, theirs = given.field(name), wanted.field(name), f"{taker[0]}.{name}"
        if not offer and name in wanted.required and not (side == "input" and name in defaulted):
            has = ", ".join(f"{giver[0]}.{field}" for field in given.names) or "nothing"
            yield f"the {side} {theirs} is required, and there is only {has}"
        elif offer and need and (cause := misfit(offer, need)):
            yield f"the {side} {giver[0]}.{name} cannot serve as {theirs}: {cause}"
