"""Schemas of objects joined into one, so that one form has a field for all that they take."""

from collections.abc import Sequence

from skillrail.catalog.typecheck.shapes import ANYTHING, Shape
from skillrail.sdk.values import Json


def as_one_object(shape: Shape) -> Shape:
    """With the fields of every part and every alternative. It requires what they all would."""
    objects = [one for one in shape.variants() if "object" in one.types and not one.is_file]
    if not objects:
        return ANYTHING
    first = objects[0]
    parts = [*_objects_in(shape, "allOf"), *_objects_in(first, "allOf")]
    if objects[1:]:
        alternatives = objects
    else:
        parts, alternatives = [first, *parts], _objects_in(first, "anyOf", "oneOf")
    if parts == [first] and not alternatives:
        return first
    fields = {}
    for name in dict.fromkeys(name for one in parts + alternatives for name in one.names):
        schemas = _schemas_of(name, parts)[:1] or _schemas_of(name, alternatives)
        fields[name] = {"anyOf": schemas} if schemas[1:] else schemas[0]
    required = [name for one in parts for name in one.required]
    required += [n for n in fields if alternatives and all(n in a.required for a in alternatives)]
    return Shape(first.schema | {"properties": fields, "required": required}, shape.root)


def merged(schemas: Sequence[Json]) -> Json:
    """The inputs of a chain, each as the first step that takes it describes it."""
    objects = [schema | as_one_object(Shape.of(schema)).schema for schema in schemas]
    parts: Json = {"properties": {}, "$defs": {}, "definitions": {}}
    for schema in objects:
        for name, part in parts.items():
            part |= {key: one for key, one in schema.get(name, {}).items() if key not in part}
    return parts | {"required": objects[0].get("required", []) if objects else []}


def _objects_in(shape: Shape, *keywords: str) -> list[Shape]:
    listed = (one for key in keywords for one in shape.schema.get(key, []) if isinstance(one, dict))
    variants = (variant for one in listed for variant in Shape(one, shape.root).variants())
    return [one for one in variants if one.names and not one.is_file]


def _schemas_of(name: str, objects: list[Shape]) -> list[Json]:
    return [one.schema["properties"][name] for one in objects if name in one.names]
