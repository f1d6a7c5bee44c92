"""A skill gives the same outcome in a `Sandbox` as on a worker, so a test cannot mislead."""

import pytest

from skillrail.testing import Sandbox

HEAD = "import os, time\nfrom skillrail import *\n"
NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
BAD_DATA = "def run(): raise DataError('No.', code='BAD')"


def falls_back(to, **manifest):
    return {"fallback": [{"when": "data", "then": to}], **manifest}


def each(skill):
    return {"use": skill, "for_each": [1, 2, 3], "with": {"n": "$item"}}


SKILLS = {
    "echo": ("def run(params): return params", {}),
    "text": ("def run(): return {'n': 'one'}", {"idempotent": True}),
    "number": ("def run(p, ctx): return {'n': ctx.attempt}", {"idempotent": True}),
    "good_fallback": (BAD_DATA, falls_back("number", output_schema=NUMBER)),
    "bad_fallback": (BAD_DATA, falls_back("text", output_schema=NUMBER)),
    "half_done": (
        "def run(p, ctx):\n ctx.checkpoint('a', int)\n raise DataError('No.', code='BAD')",
        falls_back("number"),
    ),
    "slow": ("def run(): time.sleep(1)", {"timeout": 0.3, "max_retries": 0}),
    "throttled": ("def run(p, ctx): [ctx.throttle('k', 1, 1.2) for _ in 'ab']", {"timeout": 1}),
    "tuples": ("def run(): return {1: (2, 3)}", {}),
    "not_json": ("def run(): return {'n': float('nan')}", {}),
    "bad_progress": ("def run(p, ctx): ctx.progress('half')", {"idempotent": True}),
    "random": ("def run(): return {'r': os.urandom(8).hex()}", {"idempotent": True, "cache": 60}),
    "same": ("def run(p): return {'same': p['a'] == p['b']}", {}),
    "sets": (
        "def run(p, ctx):\n seen = ctx.get('n')\n ctx.set('n', p['n'])\n return {'s': seen}",
        {},
    ),
    "gets": ("def run(p, ctx): return {'n': ctx.get('n'), 'items': p['items']}", {}),
    "picky": (
        "def run(p, ctx):\n ctx.log(f'item {p[\"n\"]}')\n if p['n'] == 1: raise SkillError('No.')",
        {},
    ),
    "leaky": ("def run(p, ctx): ctx.log('Using ' + p['password'])", {}),
}
WORKFLOWS = {
    "cached": [
        {"id": "a", "use": "random"},
        {"id": "b", "use": "random"},
        {"use": "same", "with": {"a": "$steps.a.r", "b": "$steps.b.r"}},
    ],
    "item_values": [each("sets"), {"use": "gets"}],
    "item_fails": [each("picky")],
    "no_items": [{"use": "picky", "for_each": "$input.absent"}],
    "skips_guarded": [{"use": "echo"}, {"use": "guarded", "when": False}],
    "meets_guarded": [{"use": "echo"}, {"use": "guarded", "when": "$steps.echo.password"}],
}
INPUTS = {"password": "very-secret"}
EXPECTED = {
    "good_fallback": ({"n": 2}, []),
    "bad_fallback": ("INVALID_OUTPUT", []),
    "half_done": ("BAD", []),
    "slow": ("TIMEOUT", []),
    "throttled": ({}, []),
    "tuples": ({"1": [2, 3]}, []),
    "not_json": ("INVALID_OUTPUT", []),
    "bad_progress": ("UNEXPECTED_ERROR", []),
    "leaky": ({}, ["Using ***"]),
    "cached": ({"same": True}, []),
    "item_values": ({"n": 3, "items": [{"s": None}] * 3}, []),
    "item_fails": ("SKILL_ERROR", ["item 1", "item 2", "item 3"]),
    "no_items": ({"items": []}, []),
    "skips_guarded": (INPUTS, []),
    "meets_guarded": ("PERMISSION_DENIED", []),
}


@pytest.fixture(scope="module")
def cluster(shared_cluster):
    closed = {"input_schema": {"type": "object", "additionalProperties": False}}
    for name, (code, manifest) in SKILLS.items():
        shared_cluster.add_skill(
            name, HEAD + code, **manifest | (closed if name == "random" else {})
        )
    for name, steps in WORKFLOWS.items():
        shared_cluster.add_skill(name, main_workflow=steps)
    shared_cluster.add_skill("guarded", main_workflow=[{"use": "echo"}], required_permissions="a.b")
    shared_cluster.configure(permissions=[])
    return shared_cluster


def messages(lines):
    return sorted(line["message"] for line in lines if line.get("level") == "info")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sandbox_and_a_worker_agree(cluster, name):
    run = cluster.client.submit(skills=[name], inputs=INPUTS).wait(60)
    on_a_worker = run.error["code"] if run.error else run.output
    assert (on_a_worker, messages(cluster.client.logs(run.id))) == EXPECTED[name]

    sandbox = Sandbox(cluster.skills / name, permissions=[], builtin_skills=False)
    try:
        in_a_sandbox = sandbox.run(INPUTS)
    except Exception as error:
        in_a_sandbox = getattr(error, "code", "UNEXPECTED_ERROR")
    assert (in_a_sandbox, messages(sandbox.logs)) == EXPECTED[name]
