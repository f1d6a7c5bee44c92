"""Input that is small on the wire and huge in memory is refused, by a server with little."""

import json
import sys

import psutil
import pytest

from skillrail import Refusal
from tests.web.site import Site, refusal, schema

SPARE_MEMORY = 350 * 2**20


@pytest.fixture(scope="module")
def capped(web_cluster):
    fields = schema(rows="array", names={"type": "array", "items": {"type": "string"}})
    fields["properties"]["text"] = {"type": "string"}
    web_cluster.add_skill("taker", "def run(): return {}", input_schema=fields, queue="nobody")
    site = Site(web_cluster)
    site.ask("POST", "/runs", json={"skills": ["taker"]})
    if sys.platform == "linux":
        server = psutil.Process(site.process.pid)
        cap = server.memory_info().data + SPARE_MEMORY
        server.rlimit(psutil.RLIMIT_DATA, (cap, cap))
    return site


@pytest.mark.parametrize("value", ["[]", "{}", "0", '""', "[[[[[]]]]]"])
def test_too_many_values_in_a_body(capped, value):
    rows = f"{value}," * (30_000_000 // (len(value) + 1))
    body = f'{{"skills": ["taker"], "inputs": {{"rows": [{rows}0]}}}}'
    assert refusal(capped.ask("POST", "/runs", content=body)) == (413, "INPUT_TOO_LARGE")


@pytest.mark.parametrize(
    ("fields", "value"),
    [(["rows"], "[],"), (["inputs"], "[],"), (["names"], "a,"), (list("abcdefghij"), "[],")],
)
def test_too_many_values_in_a_form(capped, fields, value):
    text = f"[{value * (30_000_000 // len(value) // len(fields))}0]"
    form = dict.fromkeys(fields, (None, text)) | {"skills": (None, "taker")}
    assert refusal(capped.ask("POST", "/runs", files=form)) == (413, "INPUT_TOO_LARGE")


def test_commas_within_a_text_are_no_values(capped):
    order = {"skills": ["taker"], "inputs": {"text": '1,"[2",' * 1_000_000}}
    assert capped.ask("POST", "/runs", json=order).status_code == 202


@pytest.mark.parametrize("depth", [65, 300, 5000])
def test_typed_json_keeps_to_the_nesting_limit(capped, depth):
    deep = "[" * depth + "]" * depth
    error = capped.cluster.cli_json("submit", "-s", "taker", "-i", f"rows={deep}", exit_code=2)
    assert "nest more than 64" in error["error"]["message"]


def test_a_list_too_long_for_its_step_is_refused_at_once(capped):
    client, many = capped.cluster.client, [{"text": "hi"}] * 10_001
    with pytest.raises(Refusal, match="10,001 items"):
        client.submit(skills=["post_each"], inputs={"all": many})
    form = {"skills": "post_each", "all": json.dumps(many)}
    assert refusal(capped.ask("POST", "/runs", data=form)) == (422, "INVALID_INPUT")
    run = capped.run("post_each", all=many[:1], review=True)
    for settle, inputs in ((client.approve, {"items": many}), (client.retry, {"all": many})):
        with pytest.raises(Refusal, match="10,000"):
            settle(run.id, inputs=inputs)
