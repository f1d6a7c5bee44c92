"""Schemas of objects joined into one, so that one form has a field for all that they take."""

from collections.abc import Sequence

from skillrail.catalog.typecheck.shapes import ANYTHING, Shape
from skillrail.sdk.values import Json


def as_one_object(shape: Shape) -> Shape:
    """With the fields of every part and every alternative. It requires what they all would."""
    if not (objects := _objects_of(shape)):
        return ANYTHING
    first, alternatives = objects[0], _alternatives_of(shape)
    parts = [] if objects[1:] else [first]
    parts += [*_objects_in(shape, "allOf"), *_objects_in(first, "allOf")]
    if parts == [first] and not alternatives:
        return first
    fields = {}
    for name in dict.fromkeys(name for one in parts + alternatives for name in one.names):
        schemas = _schemas_of(name, parts)[:1] or _schemas_of(name, alternatives)
        fields[name] = {"anyOf": schemas} if schemas[1:] else schemas[0]
    required = [name for one in parts for name in one.required]
    required += [n for n in fields if alternatives and all(n in a.required for a in alternatives)]
    return Shape(first.schema | {"properties": fields, "required": required}, shape.root)


def lacking(shape: Shape, value: Json) -> list[str]:
    """What an object still needs, to be the alternative that its fields point to."""
    given = {name: one for name, one in value.items() if one is not None}
    fitting = [one for one in _alternatives_of(shape) if not _is_ruled_out(one, given)]
    fitting.sort(key=lambda one: -len(given.keys() & one.names))
    needs = [[name for name in one.required if name not in value] for one in fitting]
    return needs[0] if needs and all(needs) else []


def merged(schemas: Sequence[Json]) -> Json:
    """The inputs of a chain, each as the first step that takes it describes it."""
    objects = [schema | as_one_object(Shape.of(schema)).schema for schema in schemas]
    parts: Json = {"properties": {}, "$defs": {}, "definitions": {}}
    for schema in objects:
        for name, part in parts.items():
            part |= {key: one for key, one in schema.get(name, {}).items() if key not in part}
    return parts | {"required": objects[0].get("required", []) if objects else []}


def _objects_of(shape: Shape) -> list[Shape]:
    return [one for one in shape.variants() if "object" in one.types and not one.is_file]


def _alternatives_of(shape: Shape) -> list[Shape]:
    objects = _objects_of(shape)
    return _objects_in(objects[0], "anyOf", "oneOf") if len(objects) == 1 else objects


def _is_ruled_out(alternative: Shape, given: Json) -> bool:
    """By a word such as its `kind`."""
    words = ((name, one) for name, one in given.items() if isinstance(one, str))
    return any((alternative.field(name) or ANYTHING).refuses(one) for name, one in words)


def _objects_in(shape: Shape, *keywords: str) -> list[Shape]:
    listed = (one for key in keywords for one in shape.schema.get(key, []) if isinstance(one, dict))
    variants = (variant for one in listed for variant in Shape(one, shape.root).variants())
    return [one for one in variants if one.names and not one.is_file]


def _schemas_of(name: str, objects: list[Shape]) -> list[Json]:
    return [one.schema["properties"][name] for one in objects if name in one.names]
