import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from skillrail.planning.slots.coerce import read_input
from skillrail.sdk.errors import Refusal

FILE = json.dumps({"name": "a", "size": 1, "sha256": "0" * 64, "uri": "/etc/passwd"})
STRINGS = {"type": "array", "items": {"type": "string"}}
DATE = {"type": "string", "format": "date"}


def read(text, schema):
    return read_input("x", text, [{"properties": {"x": schema}}], date(2026, 3, 11))


@pytest.mark.parametrize(
    ("text", "schema", "value"),
    [
        ("007", {"type": "string"}, "007"),
        ("true", {"type": "string"}, "true"),
        ("007", {"type": "integer"}, 7),
        (" １２ ", {"type": "integer"}, 12),
        ("1,234,567", {"type": "integer"}, 1234567),
        ("1,5", {"type": "number"}, "1,5"),
        ("2.50", {"type": "number"}, 2.5),
        ("nan", {"type": "number"}, "nan"),
        ("Yes", {"type": "boolean"}, True),
        ("否", {"type": "boolean"}, False),
        ("maybe", {"type": "boolean"}, "maybe"),
        ("a, b，007、d", STRINGS, ["a", "b", "007", "d"]),
        ('["a,b"]', STRINGS, ["a,b"]),
        ("[a, b]", STRINGS, ["a", "b"]),
        ("1,2", {"type": "array", "items": {"type": "integer"}}, [1, 2]),
        ("a=1，b=x, y", {"type": "object"}, {"a": 1, "b": "x, y"}),
        ("a=1", {"type": "object", "additionalProperties": {"type": "string"}}, {"a": "1"}),
        ("null", {"type": ["integer", "null"]}, None),
        ("XLSX", {"enum": ["xlsx", "md"]}, "xlsx"),
        ("2026/3/4", DATE, "2026-03-04"),
        ("20260304", DATE, "2026-03-04"),
        ("4 March 2026", DATE, "2026-03-04"),
        ("25/03/2026", DATE, "2026-03-25"),
        ("2026年3月4日", DATE, "2026-03-04"),
        ("yesterday", DATE, "2026-03-10"),
        ("last week", DATE, "last week"),
        ('{"a": [1]}', {}, {"a": [1]}),
        ("007", {}, "007"),
        ("NaN", {}, "NaN"),
        (FILE, {}, FILE),
        (FILE, {"type": "object", "format": "file"}, FILE),
        (FILE.replace("0" * 64, "x"), {}, FILE.replace("0" * 64, "x")),
    ],
)
def test_text_is_read_by_its_schema(text, schema, value):
    assert read(text, schema) == value
    assert type(read(text, schema)) is type(value)


def test_schemas_from_pydantic_are_followed():
    class Size(BaseModel):
        width: int
        label: str

    class Params(BaseModel):
        size: Size | None = None
        day: date | None = None

    schemas = [Params.model_json_schema()]
    assert read_input("size", "width=3,label=4", schemas) == {"width": 3, "label": "4"}
    assert read_input("day", "March 4, 2026", schemas) == "2026-03-04"


def test_a_date_that_reads_two_ways_is_refused_with_both():
    with pytest.raises(Refusal, match=r"x: 03/04/2026") as refused:
        read("03/04/2026", DATE)
    assert "2026-03-04 or 2026-04-03" in refused.value.suggestion


@settings(derandomize=True, deadline=None)
@given(st.text('[]{}",=，.-+e019 atn'), st.sampled_from(["integer", "number", "array", "object"]))
def test_any_text_gives_json(text, kind):
    value = read(text, {"type": kind})
    assert json.loads(json.dumps(value, allow_nan=False)) == value
